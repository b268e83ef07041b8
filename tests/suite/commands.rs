//! The flags, and the commands that write no files.

use crate::common::{Run, Scratch, WEIGHT};

#[test]
fn the_adapter_comes_from_the_flag_then_the_environment_then_the_configuration() {
    let project = Scratch::new(&WEIGHT);
    project.write("docsite.json", r#"{ "adapter": "configured" }"#);
    let check = |flags: &[&str], variable| {
        project.run_with(
            &[&["check"], flags].concat(),
            &[("DOCSITE_ADAPTER", variable)],
        )
    };
    check(&[], "").exits(3).says("configured");
    check(&[], "exported").exits(3).says("exported");
    check(&["--adapter", "interpreter"], "exported").exits(0);
}

#[test]
fn flags_with_impossible_values_are_mistakes_in_the_call() {
    let project = Scratch::new(&WEIGHT);
    for flag in [
        "--shard=3/2",
        "--shard=1",
        "--timeout=0",
        "--timeout=NaN",
        "--seed=-1",
        "--format=xml",
    ] {
        project
            .interpret(&["check", flag])
            .exits(2)
            .says(flag.split('=').next().unwrap());
    }
    project
        .interpret(&["--timeout", "1e300", "--seed", "7", "check", "--no-cache"])
        .exits(0);
    assert!(!project.exists(".docsite") && !project.exists("site"));
    project.run(&[]).exits(2).says("Usage");
    project
        .run(&["--version"])
        .exits(0)
        .says(env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_filter_limits_the_links_that_are_checked() {
    let project = Scratch::new(&[WEIGHT[0], WEIGHT[1], ("laws/guide.md", "[gone](gone.md)")]);
    project
        .interpret(&["check", "weight"])
        .exits(0)
        .says("2 proofs passed");
    project
        .interpret(&["check", "./laws/guide.md"])
        .exits(2)
        .says("laws/guide.md:1:");
    project
        .interpret(&["check", "guide"])
        .exits(2)
        .says("laws/guide.md:1:");
}

#[test]
fn export_prints_the_module_and_nothing_else() {
    let project = Scratch::new(&WEIGHT);
    let module = project.run(&["export"]).exits(0).stdout;
    let functions = naga::front::wgsl::parse_str(&module).unwrap().functions;
    assert!(functions.iter().any(|(_, function)| {
        function
            .name
            .as_ref()
            .is_some_and(|name| name.contains("weight"))
    }));
    project.edit("laws/weight.trait", "mass * g0", "mass");
    assert_eq!(
        project
            .run(&["export"])
            .exits(2)
            .says("laws/weight.trait:5:")
            .stdout,
        ""
    );
}

#[test]
fn adapters_and_completions_need_no_project() {
    let nowhere = Scratch::empty();
    let headless = nowhere
        .command(&["adapters"])
        .env_remove("XDG_RUNTIME_DIR")
        .output()
        .unwrap();
    let listed = Run::from(headless)
        .exits(0)
        .never_says("XDG_RUNTIME_DIR")
        .stdout;
    assert!(
        listed.lines().count() >= 2 && listed.lines().last().unwrap().starts_with("interpreter"),
        "{listed}"
    );
    for shell in ["bash", "zsh", "fish", "powershell"] {
        nowhere
            .run(&["completions", shell])
            .exits(0)
            .says("keep-going");
    }
}

#[test]
fn a_closed_pipe_is_a_plain_fault() {
    let project = Scratch::new(&WEIGHT);
    let closed = || std::io::pipe().unwrap().1;
    for arguments in [
        &["check"][..],
        &["check", "--format", "json"],
        &["export"],
        &["completions", "bash"],
        &["--help"],
    ] {
        let output = project
            .command(arguments)
            .env("DOCSITE_ADAPTER", "interpreter")
            .stdout(closed())
            .output();
        Run::from(output.unwrap())
            .exits(3)
            .says("cannot write to standard output");
    }
    let unheard = project
        .command(&["check", "--no-cache", "--adapter", "interpreter"])
        .stderr(closed())
        .output();
    Run::from(unheard.unwrap()).exits(0).says("2 proofs passed");
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_a_plain_fault() {
    // The value takes 2 GiB, and the process may have 1.
    let page = "## Limit: large\n```proof\nexpect length(normal(vector<float, 16>(), 1, 16000000)) >= 0;\n```";
    let project = Scratch::new(&[("laws/a.md", page)]);
    let script = "ulimit -d 1000000; RAYON_NUM_THREADS=1 exec \"$0\" build --adapter interpreter";
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", script, env!("CARGO_BIN_EXE_docsite")])
        .current_dir(&project.root);
    Run::from(limited.output().unwrap())
        .exits(3)
        .says("the machine is out of memory");
    assert!(!project.exists("site"));
}

#[test]
fn the_manual_names_every_command_and_flag() {
    let (manual, nowhere) = (include_str!("../../docs/commands.md"), Scratch::empty());
    let help = nowhere.run(&["--help"]).exits(0).stdout;
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> = commands.filter(|command| *command != "help").collect();
    assert!(commands.contains(&"build"), "{help}");
    for command in commands {
        assert!(manual.contains(&format!("`docsite {command}")), "{command}");
        let help = nowhere.run(&[command, "--help"]).exits(0).stdout;
        for flag in help
            .split_whitespace()
            .filter(|word| word.starts_with("--"))
        {
            assert!(manual.contains(&format!("`{flag}")), "{flag}");
        }
    }
}

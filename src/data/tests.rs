use proptest::prelude::*;

use super::*;

fn line(text: &str, mistake: &Diagnostic) -> usize {
    1 + text[..mistake.span.unwrap().range().start]
        .matches('\n')
        .count()
}

/// A column's numbers, or the line and the message of what is wrong.
fn column(text: &str, name: &str) -> Result<Vec<f64>, (usize, String)> {
    let values = read(text, FileId(0)).and_then(|table| {
        let names: Vec<String> = table
            .columns
            .iter()
            .map(|column| column.name.clone())
            .collect();
        let found = table.columns.into_iter().find(|column| column.name == name);
        found
            .unwrap_or_else(|| panic!("{text:?} has {names:?}"))
            .values
    });
    values
        .map(|values| values.numbers.to_vec())
        .map_err(|mistake| (line(text, &mistake), mistake.message))
}

#[track_caller]
fn assert_refused(text: &str, name: &str, line: usize, cause: &str) {
    let (found, message) = column(text, name).unwrap_err();
    assert!(
        found == line && message.contains(cause),
        "{text:?}: line {found}: {message}"
    );
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_values() {
    for text in [
        "t [s],x [cm]\n1,25\n2.5,-150.5\n",
        "T (s);X (cm);Note\r\n1;25;\"a; b\"\r\n;;\r\n2,5;-150,5;\r\n;;",
        "Drop, of a ball, in air\n\nt / s\tx / cm\n1\t25\n2,5\t−150,5",
        "# logger 7\nRate,100\nOperator,Ada\nt [s],x [cm],\n1, 25 ,\n# paused\n2.5,-1.505E+02,\n",
        "sep=;\nt, all told [s];x [cm]\n1,0;25,0\n2,5;-150,5\n",
        "# t [s],x [cm]\n1,25\n2.5,-150.5\n",
        "\"note\",\"x [cm]\"\n\"two\nlines \"\"here\"\"\",\"25\"\n5\" nail,\"-150.5\"\n",
        "A ball (red)\nx [cm]\n25\n\n-150.5\n",
        "name,2020,x/cm,x y,x y\na,1,25,?,\nb,2,-150.5\n",
    ] {
        assert_eq!(column(text, "x"), Ok(vec![0.25, -1.505]), "{text:?}");
    }
}

#[test]
fn a_heading_is_a_name_and_a_unit() {
    for (written, name, unit, size) in [
        ("Swing  Period (ms)", "swing_period", "ms", 1e-3),
        ("Länge / µm", "länge", "μm", 1e-6),
        ("a [m s-2]", "a", "m*s^-2", 1.0),
        ("a (cm·s⁻²)", "a", "cm*s^-2", 0.01),
        ("a [m/s²]", "a", "m/s^2", 1.0),
        ("c / J/(kg*K)", "c", "J/(kg*K)", 1.0),
        ("c (J/(g K))", "c", "J/(g*K)", 1000.0),
        ("Time (s) Run #1", "time_run_1", "s", 1.0),
        ("humidity [%]", "humidity", "%", 0.01),
        (
            "2 theta [°]",
            "_2_theta",
            "deg",
            std::f64::consts::PI / 180.0,
        ),
        ("count [-]", "count", "", 1.0),
        ("dx/dt", "dx_dt", "", 1.0),
        ("speed m/s", "speed_m_s", "", 1.0),
        ("f(x)", "f_x", "", 1.0),
    ] {
        let heading = header::read(written);
        let (found, _) = heading.unit.unwrap();
        assert_eq!(
            (heading.name.as_str(), found.text().as_str(), found.scale()),
            (name, unit, size)
        );
    }
}

#[test]
fn a_mistake_in_a_column_that_is_read_names_its_line() {
    assert_refused("a,b\nn/a,1\n2,3\n", "a", 2, "`n/a` is not a number");
    assert_refused("name,a [m]\nx,broken\ny,3\n", "a", 2, "`broken`");
    assert_refused("a,b\n1,\"x\ny\"\n\ninf,3\n", "a", 5, "`inf`");
    assert_refused("t,x\ns,m\n1,2\n", "t", 2, "`s`");
    assert_refused("a,b\n1,2\n3,4\na,b\n5,6\n", "a", 4, "`a`");
    assert_refused("a [m],A [s]\n1,2\n", "a", 1, "more than one column");
    assert_refused(
        "title\na [furlong],b\n1,2\n",
        "a",
        2,
        "`furlong` is not a unit",
    );
    assert_refused("a [°C],b\n1,2\n", "a", 1, "`°C`");
}

#[test]
fn rows_are_never_lost_or_shifted_in_silence() {
    assert_refused("a,b\n1,2\n3,4,5\n", "a", 3, "has 3 cells");
    assert_refused("a\n1,5\n2,5\n", "a", 2, "has 2 cells");
    assert_refused("a,b\n1,x\n2,\"y\n3,z\n", "a", 3, "never closed");
    assert_refused("a,b\n1,\"x\n2,\"y\n3,z\n", "a", 2, "never closed");
    for text in ["", "a,b\n", "1,2\n3,4\n"] {
        assert_refused(text, "a", 1, "no header");
    }
}

#[test]
fn a_mark_that_may_part_thousands_is_ambiguous() {
    assert_refused("a,b\n1,2\n\"1,250\",3\n", "a", 3, "ambiguous");
    assert_refused("a;b\n2,5;1\n1.250;2\n", "a", 3, "ambiguous");
    assert_refused("a;b\n1.250;2,5\n", "a", 2, "ambiguous");
    assert_refused("a\tb\n980\t1\n1,250\t2\n", "a", 3, "ambiguous");
    assert_eq!(
        column("a;b\n1,250;980\n2,006;1\n", "a"),
        Ok(vec![1.25, 2.006])
    );
}

#[test]
fn a_file_of_many_pieces_keeps_its_order_and_its_lines() {
    let mut text = String::from("n,padding\r\n");
    text.extend((0..30_000).map(|row| format!("{row},{}\r\n", "x".repeat(100))));
    assert_eq!(column(&text, "n"), Ok((0..30_000).map(f64::from).collect()));
    assert_refused(&(text + "end,\r\n"), "n", 30_002, "`end`");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 1000, ..Default::default() })]

    #[test]
    fn a_number_is_the_nearest_binary64(written in "-?[0-9]{1,9}(\\.[0-9]{0,9})?") {
        prop_assert!(matches!(number::read(written.as_bytes()), number::Cell::Number(read) if Ok(read) == written.parse()));
    }

    #[test]
    fn any_text_gives_a_table_or_a_mistake_with_a_place(text in "([a1m,;.\t\n\r\"#/ é\u{feff}()\\[\\]-]|1,1\n){0,30}") {
        exercise(&text);
    }
}

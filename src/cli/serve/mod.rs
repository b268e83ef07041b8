//! `docsite serve`: builds into memory, serves that on loopback, and builds again when a source changes.

mod http;
mod inject;
mod state;
mod watch;

use std::net::{Ipv4Addr, TcpListener};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use super::arguments::{Common, Format};
use super::pipeline::{Goal, Pipeline};
use super::report::{self, Exit, Report};
use super::terminal;
use crate::diagnostic::{Diagnostic, Severity};
use crate::{deadline, project};

const USUAL_PORT: u16 = 3000;

/// Returns only if it cannot start.
pub fn serve(common: &Common, port: Option<u16>) -> Exit {
    let root = match project::find_root(common.root.as_deref()) {
        Ok(root) => root,
        Err(error) => return Report::of_mistake(error).complain(),
    };
    // The root is settled once, so that a configuration which is briefly missing does not lead to another project.
    let common = Common {
        root: Some(root.clone()),
        adapter: common.adapter.clone(),
        ..*common
    };
    let Err(fault) = run(&common, &root, port);
    Report::of_fault(Diagnostic::error(None, fault)).complain()
}

fn run(
    common: &Common,
    root: &Path,
    port: Option<u16>,
) -> Result<std::convert::Infallible, String> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = match port {
        Some(port) => bind(port).map_err(|cause| format!("cannot listen on port {port}: {cause}")),
        None => bind(USUAL_PORT)
            .or_else(|_| bind(0))
            .map_err(|cause| format!("cannot listen on any port: {cause}")),
    }?;
    let address = listener.local_addr().map_err(|cause| cause.to_string())?;
    let (preview, viewer) = tokio::sync::watch::channel(state::Preview::default());
    http::start(listener, viewer).map_err(|cause| format!("cannot start the server: {cause}"))?;
    terminal::print_styled(&format!("Serving at http://{address}/ (Ctrl-C stops it)\n"));

    let mut pipeline = Pipeline::new(common, common.proof_options(), Severity::Warning);
    let changes = watch::Changes::new();
    // For a build that starts early, when the changes will count as settled if no other comes.
    let mut settled = None;
    loop {
        pipeline.start_early(settled);
        preview.send_modify(|preview| preview.is_building = true);
        let mut watch = changes.watch(root);
        let build = AssertUnwindSafe(|| pipeline.run(Goal::Render, &mut |paths| watch.add(paths)));
        let mut report =
            catch_unwind(build).unwrap_or_else(|_| Report::of_fault(report::internal_fault()));
        if report.exit() == Exit::Machine {
            pipeline.forget_adapter();
        }
        deadline::sleep_until(settled);
        // A save during a build cuts its proofs short, so their failures say nothing. An early one may have read half of it.
        let is_outdated = deadline::is_abandoned();
        if !is_outdated || (settled.is_none() && report.exit() == Exit::Success) {
            report.deliver(Format::Human);
            preview.send_modify(|preview| preview.publish(&mut report));
        }
        drop(report);
        settled = if is_outdated {
            changes.wait_until_settled();
            None
        } else {
            Some(changes.wait_for_a_pause())
        };
    }
}

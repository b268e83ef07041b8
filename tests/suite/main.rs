//! Tests that run the binary on scratch projects: one module for each topic, in one binary to save on linking.

mod book_data;
mod book_formulas;
mod commands;
mod common;
mod dispatch;
mod language;
mod language_errors;
mod language_generated;
mod loading;
mod mounts;
mod mutants;
mod output_folder;
mod particles;
mod proving;
mod reports;
mod scaffold;
mod search;
mod serve;
mod shaders;
mod site_links;
mod site_pages;
mod site_templates;
mod soundness;
mod sweeps;
mod targets;
mod tutorial;

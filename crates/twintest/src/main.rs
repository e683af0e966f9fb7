//! The `twintest` command.

mod args;
mod baseline;
mod check;
mod config;
mod coverage;
mod explain;
mod fix;
mod gate;
#[cfg(test)]
mod generated;
mod git;
mod json;
mod lsp;
mod output;
mod patch;
mod paths;
mod problem;
mod progress;
mod report;
mod rule;
mod settings;
mod style;
mod text;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::args::{Args, Command};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit status of a run that could not be done. A failed gate is 1.
const COULD_NOT_RUN: u8 = 2;

fn main() -> ExitCode {
    run(Args::parse()).unwrap_or_else(|error| {
        problem::print(&error);
        ExitCode::from(COULD_NOT_RUN)
    })
}

fn run(args: Args) -> Result<ExitCode> {
    match args.command.unwrap_or(Command::Check(Box::new(args.check))) {
        Command::Check(args) => return check::run(*args),
        Command::Lsp { .. } => return lsp::run(),
        Command::Explain { places, project } => explain::run(places, &project)?,
        Command::Rule { id } => rule::run(id)?,
        Command::Completions { shell } => output::to_stdout(|out| {
            // `generate` panics on a failed write, so it gets a buffer.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "twintest", &mut script);
            out.write_all(&script)
        })?,
    }
    Ok(ExitCode::SUCCESS)
}

//! Times twintest beside the least that it could cost, and beside its peers.
//!
//! `docs/performance.md` has the method.

#[path = "../../tests/cli/editor.rs"]
mod editor;
mod features;
mod floor;
mod generate;
mod latency;
mod measure;
mod peers;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand};
use tempfile::tempdir;

use crate::floor::TestFiles;
use crate::measure::{Cost, Job, measure, print_table};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Times twintest. With no mode, it compares on the example project.
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench speed --")]
struct Arguments {
    #[command(subcommand)]
    mode: Option<Mode>,
    #[command(flatten)]
    bench: Bench,
    /// Cargo passes this.
    #[arg(long = "bench", global = true, hide = true)]
    _from_cargo: bool,
}

#[derive(Subcommand)]
enum Mode {
    /// A default run beside the floor, and beside jscpd, fallow and oxlint if they are on the PATH.
    Compare {
        #[arg(required = true, value_parser = user_path)]
        dirs: Vec<PathBuf>,
        /// Leave out the peers.
        #[arg(long)]
        no_peers: bool,
    },
    /// Each reporter, explain, fixes, both baselines and subsumed-test beside a default run.
    Features {
        #[arg(required = true, value_parser = user_path)]
        dirs: Vec<PathBuf>,
    },
    /// The cost of one test in generated projects of several sizes.
    Scale {
        #[arg(default_values_t = [100_000, 1_000_000])]
        tests: Vec<usize>,
    },
    /// A generated project of one file beside the floor.
    Startup,
    /// The time from an edit to its diagnostics.
    Editor {
        #[arg(value_parser = user_path)]
        dir: PathBuf,
        /// Defaults to the test file whose length is nearest to 2,000 lines.
        #[arg(value_parser = user_path)]
        file: Option<PathBuf>,
    },
}

#[derive(Args)]
struct Bench {
    /// How often each program is timed.
    #[arg(long, global = true, default_value_t = 11, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The workers of twintest and of the floor.
    #[arg(long, global = true, default_value_t = thread::available_parallelism().map_or(1, usize::from))]
    threads: usize,
    /// The executable to time.
    #[arg(long, global = true, default_value = env!("CARGO_BIN_EXE_twintest"), value_parser = user_path)]
    binary: PathBuf,
}

fn main() -> Result<()> {
    // Before clap, so that the floor does not pay for it.
    if let Some(outcome) = floor::run_as_child() {
        return outcome;
    }
    let Arguments { mode, bench, .. } = Arguments::parse();
    println!("Medians of {} interleaved runs on {} threads.", bench.runs, bench.threads);
    match mode {
        None => bench.compare(&[user_path(EXAMPLE)?], true),
        Some(Mode::Compare { dirs, no_peers }) => bench.compare(&dirs, !no_peers),
        Some(Mode::Features { dirs }) => dirs.iter().try_for_each(|dir| features::run(&bench, dir)),
        Some(Mode::Scale { tests }) => bench.scale(&tests),
        Some(Mode::Startup) => bench.compare(&[generate::project(20)?.path().into()], false),
        Some(Mode::Editor { dir, file }) => latency::run(&bench, &dir, file),
    }
}

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/shop");

/// Cargo starts a benchmark in its crate's folder, but the user means the shell's.
fn user_path(path: &str) -> Result<PathBuf> {
    let path = Path::new(&env::var_os("PWD").unwrap_or_default()).join(path);
    path.canonicalize().with_context(|| format!("cannot find {}", path.display()))
}

impl Bench {
    fn twintest(&self, dir: &Path) -> Command {
        let mut command = Command::new(&self.binary);
        command.current_dir(dir);
        command
    }

    fn check(&self, name: &str, dir: &Path, flags: &[&str]) -> Job {
        let mut command = self.twintest(dir);
        command.args(["check", "--threads", &self.threads.to_string()]).args(flags);
        Job::new(name, command)
    }

    fn compare(&self, dirs: &[PathBuf], with_peers: bool) -> Result<()> {
        let mut tables = Vec::new();
        for dir in dirs {
            let files = TestFiles::find(dir)?;
            let scratch = tempdir()?;
            let mut jobs = vec![files.floor(self.threads)?, self.check("twintest", dir, &[])];
            if with_peers {
                jobs.extend(peers::installed(&files, scratch.path())?);
            }
            let costs = measure(jobs, self.runs)?;
            print_table(&format!("{}: {}", dir.display(), files.describe()?), &costs);
            print_speedups(&costs);
            tables.push(costs);
        }
        if tables.len() > 1 {
            let row = |index| Cost::geometric_mean(tables.iter().map(|costs| &costs[index]));
            let means: Vec<Cost> = (0..tables[0].len()).map(row).collect();
            print_table(&format!("Geometric mean of {} directories", tables.len()), &means);
            print_speedups(&means);
        }
        Ok(())
    }

    fn scale(&self, sizes: &[usize]) -> Result<()> {
        let projects = sizes.iter().map(|&tests| generate::project(tests));
        let projects = projects.collect::<Result<Vec<_>>>()?;
        let jobs = sizes.iter().zip(&projects);
        let jobs = jobs.map(|(tests, dir)| self.check(&format!("{tests} tests"), dir.path(), &[]));
        let costs = measure(jobs.collect(), self.runs)?;
        print_table("Generated projects", &costs);
        let per_test = |index: usize| costs[index].wall_ms * 1000.0 / sizes[index] as f64;
        for (index, Cost { name, .. }) in costs.iter().enumerate() {
            let ratio = per_test(index) / per_test(0);
            println!("{name}: {:.2} µs a test, {ratio:.2}x the first", per_test(index));
        }
        Ok(())
    }
}

fn print_speedups(costs: &[Cost]) {
    let [_floor, ours, peers @ ..] = costs else { return };
    for peer in peers {
        println!("{} takes {:.2}x as long as twintest", peer.name, peer.wall_ms / ours.wall_ms);
    }
}

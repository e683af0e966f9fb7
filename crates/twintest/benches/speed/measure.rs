//! Runs programs in turn and tabulates what they cost.
//!
//! Linux starts a child's peak memory at its parent's, so this process must stay small.

use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

pub(crate) struct Job {
    name: String,
    command: Command,
    /// Undoes what a run changed. It is not timed.
    pub(crate) reset: Option<Command>,
}

pub(crate) struct Cost {
    pub(crate) name: String,
    pub(crate) wall_ms: f64,
    cpu_ms: f64,
    peak_mb: f64,
}

/// The median cost of each job. Jobs take turns, so that the machine's drift reaches all alike.
pub(crate) fn measure(mut jobs: Vec<Job>, runs: u32) -> Result<Vec<Cost>> {
    let mut round = || jobs.iter_mut().map(Job::run).collect::<Result<Vec<Cost>>>();
    let warm_up = round()?;
    let rounds = (0..runs).map(|_| round()).collect::<Result<Vec<_>>>()?;
    let of_job = |index| Cost::combine(rounds.iter().map(|costs| &costs[index]), median);
    Ok((0..warm_up.len()).map(of_job).collect())
}

/// Prints Markdown, with each figure also as a multiple of the first row's.
pub(crate) fn print_table(title: &str, costs: &[Cost]) {
    let line = |name: &str, cells: [String; 6]| {
        println!("| {name:<20} |{}", cells.map(|cell| format!(" {cell:>8} |")).concat());
    };
    println!("\n{title}\n");
    line("", ["wall ms", "ratio", "CPU ms", "ratio", "peak MB", "ratio"].map(String::from));
    line("---", ["---:"; 6].map(String::from));
    for cost in costs {
        let cells = std::array::from_fn(|column| {
            let (figure, first) = (cost.figures()[column / 2], costs[0].figures()[column / 2]);
            if column % 2 == 0 { format!("{figure:.1}") } else { format!("{:.2}x", figure / first) }
        });
        line(&cost.name, cells);
    }
    println!();
}

pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// Runs a step that is not timed, and returns what it printed.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

impl Job {
    pub(crate) fn new(name: &str, mut command: Command) -> Job {
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        Job { name: name.to_owned(), command, reset: None }
    }

    fn run(&mut self) -> Result<Cost> {
        let Job { name, command, reset } = self;
        let started = Instant::now();
        let ended = command.spawn().with_context(|| format!("cannot start {name}"))?.wait4()?;
        let wall = started.elapsed();
        // Each of these programs exits 1 when it finds something.
        let status = ended.status;
        ensure!(matches!(status.code(), Some(0 | 1)), "{command:?} ended with {status}");
        reset.as_mut().map(output).transpose()?;
        Ok(Cost {
            name: name.clone(),
            wall_ms: wall.as_secs_f64() * 1e3,
            cpu_ms: (ended.rusage.utime + ended.rusage.stime).as_secs_f64() * 1e3,
            peak_mb: ended.rusage.maxrss as f64 / 1e6,
        })
    }
}

impl Cost {
    pub(crate) fn geometric_mean<'a>(costs: impl Iterator<Item = &'a Cost>) -> Cost {
        Cost::combine(costs, |values| {
            (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
        })
    }

    fn combine<'a>(costs: impl Iterator<Item = &'a Cost>, average: fn(Vec<f64>) -> f64) -> Cost {
        let costs: Vec<&Cost> = costs.collect();
        let [wall_ms, cpu_ms, peak_mb] = std::array::from_fn(|index| {
            average(costs.iter().map(|cost| cost.figures()[index]).collect())
        });
        Cost { name: costs[0].name.clone(), wall_ms, cpu_ms, peak_mb }
    }

    fn figures(&self) -> [f64; 3] {
        [self.wall_ms, self.cpu_ms, self.peak_mb]
    }
}

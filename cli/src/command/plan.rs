//! `troupe plan`: finds a plan for a problem in PDDL.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::anyhow;
use troupe_authoring::LoadError;
use troupe_pack::{File, Report};
use troupe_planner::pddl::{Domain, Problem, ground};
use troupe_planner::{Limits, Progress};

use crate::failure::Failed;

/// Divided by a task's size, this is the default of `--polish`: enough for a
/// cheapest plan for a toy, and next to no time on anything else.
const POLISH_WORK: u64 = 100_000;
/// The same for a problem that has a `:metric`, and so asks for a cheap plan.
const METRIC_POLISH_WORK: u64 = 3_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// The types, predicates and actions, in PDDL
    domain: PathBuf,
    /// The objects, the start and the goal, in PDDL
    problem: PathBuf,
    /// About the most memory for grounding and search together, in MiB
    #[arg(long, value_name = "MIB", default_value_t = 2048, value_parser = clap::value_parser!(u32).range(1..=32_768))]
    memory: u32,
    /// Give up after evaluating this many states [default: no limit]
    #[arg(long, value_name = "N")]
    nodes: Option<u64>,
    /// Then evaluate up to this many more, for a cheaper plan [default: fewer for a larger problem]
    #[arg(long, value_name = "N")]
    polish: Option<u64>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let files = (File::read_lossy(&args.domain)?, File::read_lossy(&args.problem)?);
    let domain =
        Domain::read(&files.0.text).map_err(|found| LoadError::from(Report::in_file(&files.0, found)))?;
    let problem = Problem::read(&files.1.text, &domain)
        .map_err(|found| LoadError::from(Report::in_file(&files.1, found)))?;

    let bytes = (args.memory as usize).saturating_mul(1 << 20);
    let raise = format!("the limit is {} MiB, and --memory raises it", args.memory);
    let grounded = ground(&domain, &problem, bytes).map_err(|error| Failed(anyhow!("{error}; {raise}")))?;
    let task = &grounded.task;
    let work = if problem.has_metric { METRIC_POLISH_WORK } else { POLISH_WORK };
    let rules: usize = task.operators.iter().map(|operator| 1 + operator.effects.len()).sum();
    let size = 1 + rules + task.axioms.len() + task.atoms;
    let mut search = grounded.search(Limits {
        nodes: args.nodes.unwrap_or(u64::MAX),
        bytes: bytes.saturating_sub(grounded.bytes),
        polish_nodes: args.polish.unwrap_or(work / size as u64),
    });
    let (progress, nodes) = (search.run(u64::MAX), search.nodes());
    let plan = match progress {
        Progress::Solved(plan) => Ok(plan),
        Progress::Unsolvable => {
            Err(anyhow!("there is no plan: nothing that the actions can do reaches the goal"))
        }
        Progress::OutOfMemory => Err(anyhow!("the search ran out of memory after {nodes} states; {raise}")),
        Progress::OutOfNodes | Progress::Searching => {
            Err(anyhow!("the search gave up after {nodes} states; --nodes raises the limit"))
        }
    };
    let plan = plan.map_err(Failed)?;

    let mut out = BufWriter::new(io::stdout().lock());
    for &step in &plan {
        writeln!(out, "{}", grounded.step(step))?;
    }
    let cost: u64 = plan.iter().map(|&step| u64::from(task.operators[step].cost)).sum();
    writeln!(out, "; steps: {}, cost: {cost}", plan.len())?;
    writeln!(out, "; ground actions: {}, states evaluated: {nodes}", task.operators.len())?;
    Ok(out.flush()?)
}

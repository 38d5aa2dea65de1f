//! The agent's metrics.

use std::time::Duration;

use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram};
use troupe_mind::{Backlog, HostOutput};
use troupe_model::protocol::HostToBridge;

pub(crate) fn describe() {
    describe_gauge!("troupe_agent_minds", "The characters that this agent plays.");
    describe_gauge!("troupe_agent_idle_lag_ticks", "How long the oldest thought has been put off.");
    describe_counter!("troupe_agent_decisions_total", "Agendas that minds have built and weighed.");
    describe_counter!("troupe_agent_commands_total", "Commands that minds have sent.");
    describe_counter!("troupe_agent_faults_total", "Times that a mind has failed.");
    describe_histogram!("troupe_agent_think_seconds", "The time for a round of hearing and thinking.");
}

/// For a host that holds nobody. It also makes the counters exist before they first rise.
pub(crate) fn clear() {
    count(&HostOutput::default(), 0);
    set_backlog(Backlog::default());
    let _ = histogram!("troupe_agent_think_seconds");
}

/// For one round of hearing messages and letting the minds think.
pub(crate) fn count_round(output: &HostOutput, minds: usize, took: Duration) {
    count(output, minds);
    histogram!("troupe_agent_think_seconds").record(took);
}

/// As a tick begins.
pub(crate) fn set_backlog(backlog: Backlog) {
    gauge!("troupe_agent_idle_lag_ticks").set(backlog.lag as f64);
}

fn count(output: &HostOutput, minds: usize) {
    let commands = output.to_bridge.iter().filter(|message| matches!(message, HostToBridge::Command(_)));
    counter!("troupe_agent_decisions_total").increment(output.decisions);
    counter!("troupe_agent_commands_total").increment(commands.count() as u64);
    counter!("troupe_agent_faults_total").increment(output.faults().count() as u64);
    gauge!("troupe_agent_minds").set(minds as f64);
}

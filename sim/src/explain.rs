//! A mind's decisions, in words for a terminal.

mod memory;

use std::fmt::Write;

use troupe_language::capitalised;
use troupe_mind::faculty::{Faculty, standard};
use troupe_model::portrait::{Candidate, Decision, Portrait};
use troupe_model::text::clean;
use troupe_model::{Mood, reason};

/// The whole of one decision by a mind with the standard faculties: what came of it, and every candidate.
pub fn decision(portrait: &Portrait, decision: &Decision) -> String {
    decision_with(&standard(), portrait, decision)
}

/// The last `count` decisions that made an act, and then each faculty's section.
pub fn latest(portrait: &Portrait, count: usize) -> String {
    let (faculties, earlier) = (standard(), portrait.decisions.len().saturating_sub(count));
    let decisions =
        portrait.decisions[earlier..].iter().map(|decision| decision_with(&faculties, portrait, decision));
    decisions.collect::<Vec<_>>().join("\n\n") + &sections(&faculties, portrait)
}

fn sections(faculties: &[Box<dyn Faculty>], portrait: &Portrait) -> String {
    let mut text = String::new();
    for faculty in faculties {
        let lines: String =
            faculty.explain(portrait).iter().map(|line| format!("\n  {}", clean(line))).collect();
        if !lines.is_empty() {
            let _ = write!(text, "\n\nThe {} faculty:{lines}", faculty.name());
        }
    }
    memory::sections(portrait) + &text
}

fn decision_with(faculties: &[Box<dyn Faculty>], portrait: &Portrait, decision: &Decision) -> String {
    let (name, tick) = (&portrait.name, decision.tick);
    let headline = match (&decision.act, &decision.text, &decision.refusal) {
        (Some(act), _, Some(why)) => format!("Tick {tick}: {name} tried {act}, and was refused: {why}"),
        (_, Some(text), _) if !text.is_empty() => format!("Tick {tick}: {text}"),
        (Some(act), ..) => format!("Tick {tick}: {name} chose {act}."),
        (None, ..) => format!("Tick {tick}: {name} began no act."),
    };
    let mut lines = vec![clean(&headline), format!("  Mood: {}", mood(&decision.mood))];
    if decision.candidates.is_empty() {
        lines.push("  No faculty proposed anything.".into());
        return lines.join("\n");
    }
    let mut order: Vec<(usize, &Candidate)> = decision.candidates.iter().enumerate().collect();
    order.sort_by_key(|(index, candidate)| {
        let strength = std::cmp::Reverse((candidate.rank, candidate.energy.total()));
        (Some(*index) != decision.winner, candidate.ruled_out.is_some(), strength)
    });
    for (index, candidate) in order {
        let is_winner = Some(index) == decision.winner;
        let fate = match (&candidate.ruled_out, is_winner, &decision.act) {
            (Some(_), ..) => "out",
            (None, true, Some(_)) => "won",
            (None, true, None) => "next",
            (None, false, _) => "lost",
        };
        lines.push(format!("  {fate:<5} {}", clean(&heading(candidate))));
        let calls = decision.calls.iter().filter(|origin| is_winner && !origin.is_empty());
        let calls = calls.map(|origin| format!("It called on {}.", source(portrait, origin)));
        lines.extend(
            particulars(portrait, candidate)
                .into_iter()
                .chain(
                    faculties.iter().flat_map(|faculty| faculty.explain_candidate(portrait, candidate, tick)),
                )
                .chain(calls)
                .map(|line| format!("        {}", clean(&line))),
        );
    }
    lines.join("\n")
}

fn heading(candidate: &Candidate) -> String {
    let (rank, running) = (candidate.rank.name(), if candidate.is_running { ", under way" } else { "" });
    format!("{}  ({} faculty, {rank} rank{running})", candidate.behaviour, candidate.faculty)
}

fn particulars(portrait: &Portrait, candidate: &Candidate) -> Vec<String> {
    let energy = candidate.energy;
    let mut sum = format!("Energy {} = drive {}", energy.total(), energy.drive);
    for (part, value) in [("fit", energy.fit), ("binding", energy.binding), ("noise", energy.noise)] {
        let _ = write!(sum, " {} {part} {}", if value < 0 { '-' } else { '+' }, value.abs());
    }
    let (reason, logic) = reason::split(&candidate.reason);
    let lines = [
        (!reason.is_empty()).then(|| format!("Reason: {}.", reason.trim_end_matches('.'))),
        logic.map(|logic| format!("Logic: {logic}")),
        candidate.ruled_out.as_ref().map(|why| format!("Ruled out: {why}.")),
        Some(sum),
        candidate.cause.as_ref().map(|cause| format!("Behind it: {cause}")),
        Some(format!("Written as {}.", source(portrait, &candidate.origin)))
            .filter(|_| !candidate.origin.is_empty()),
    ];
    lines.into_iter().flatten().collect()
}

fn source(portrait: &Portrait, origin: &str) -> String {
    portrait.written.get(origin).map_or(origin.into(), |place| format!("{origin}, at {place}"))
}

/// Only the dimensions that are felt at all.
pub fn mood(mood: &Mood) -> String {
    let felt: Vec<String> = mood
        .iter()
        .filter(|(_, value)| **value != 0)
        .map(|(name, value)| format!("{name} {value}"))
        .collect();
    if felt.is_empty() { "neutral".into() } else { clean(&felt.join(", ")) }
}

/// What a mind with the standard faculties is doing at the portrait's tick, whether or not it has just chosen to.
pub fn moment(portrait: &Portrait) -> String {
    moment_with(&standard(), portrait)
}

/// The same for a mind with these `faculties`. Each faculty's section follows the decision.
pub fn moment_with(faculties: &[Box<dyn Faculty>], portrait: &Portrait) -> String {
    let Portrait { name, tick, .. } = portrait;
    let decided = match (portrait.decisions.last(), &portrait.doing) {
        (Some(last), _) if last.tick == *tick => decision_with(faculties, portrait, last),
        (Some(last), Some(_)) => {
            clean(&format!("At tick {tick}, {name} is still busy with an earlier act."))
                + "\n\n"
                + &decision_with(faculties, portrait, last)
        }
        _ => {
            let wakes = portrait
                .wakes
                .filter(|wakes| wakes > tick)
                .map(|wakes| format!("\n  Unless something happens, it next thinks at tick {wakes}."));
            decision_with(faculties, portrait, &portrait.agenda) + &wakes.unwrap_or_default()
        }
    };
    decided + &sections(faculties, portrait)
}

/// The answer to "why not?". The error is for a name that means nothing.
pub fn why_not(portrait: &Portrait) -> Result<String, String> {
    let Some(why_not) = &portrait.why_not else { return Err("no behaviour was asked after".into()) };
    let (name, asked) = (&portrait.name, &why_not.asked);
    if why_not.verdicts.is_empty() {
        let help = why_not.help.as_deref().unwrap_or_default();
        return Err(clean(&format!(
            "{name} knows of no behaviour, class, duty, goal or social rule named \"{asked}\"; {help}"
        )));
    }
    let mut lines = vec![clean(&format!("{}, at tick {}:", capitalised(name), portrait.tick))];
    for verdict in &why_not.verdicts {
        let place = portrait.written.get(&verdict.origin).map(|place| format!(", at {}", clean(place)));
        lines.push(format!("  {}{}", clean(&verdict.behaviour), place.unwrap_or_default()));
        let (why, logic) = reason::split(&verdict.why);
        lines.push(format!("      {}", clean(why)));
        lines.extend(logic.map(|logic| format!("      Logic: {}", clean(logic))));
    }
    Ok(lines.join("\n"))
}

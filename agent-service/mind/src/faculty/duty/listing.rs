//! Lists a character's roles and duties, with where each came from.

use indexmap::IndexMap;
use troupe_diagnostics::Short;
use troupe_logic::Name;

use troupe_model::text::clean;
use troupe_vocabulary::StepSpec;

use super::DutySpec;

/// `None` if there are no duties.
pub(super) fn list(duties: &IndexMap<Name, DutySpec>) -> Option<String> {
    let mut roles: IndexMap<&Name, Vec<(&Name, &DutySpec)>> = IndexMap::new();
    for (concept, duty) in duties {
        roles.entry(&duty.role).or_default().push((concept, duty));
    }

    let mut lines: Vec<(usize, String)> = Vec::new();
    for (role, duties) in roles {
        lines.push((0, format!("As {role}:")));
        for (concept, duty) in duties {
            lines.extend([(0, String::new()), (1, concept.to_string())]);
            lesson(duty, 2, &mut lines);
            for other in &duty.overruled {
                lines.push((2, "Remembered, and not followed:".into()));
                lesson(other, 3, &mut lines);
            }
        }
        lines.push((0, String::new()));
    }
    lines.pop()?;
    Some(lines.iter().map(|(depth, line)| format!("{}{}\n", "  ".repeat(*depth), clean(line))).collect())
}

fn lesson(duty: &DutySpec, depth: usize, lines: &mut Vec<(usize, String)>) {
    lines.extend(duty.theory.lines().filter(|line| !line.trim().is_empty()).map(|line| (depth, line.into())));
    let ranges: Vec<String> =
        duty.ranges.iter().map(|(variable, class)| format!("{variable} is any {class}")).collect();
    lines.extend((!ranges.is_empty()).then(|| (depth, format!("Ranges: {}.", ranges.join(", ")))));
    lines.extend(duty.when.iter().map(|when| (depth, format!("When: {when}."))));
    lines.push((depth, if duty.steps.is_empty() { "It has no sub-tasks." } else { "Sub-tasks:" }.into()));
    steps(&duty.steps, depth + 1, lines);

    let Some(taught) = &duty.taught else { return lines.push((depth, "Written by its author.".into())) };
    let (name, by, status, tick, example) = (
        if taught.name.is_empty() { taught.by.as_str() } else { &taught.name },
        &taught.by,
        taught.status,
        taught.tick,
        &taught.example,
    );
    lines.push((
        depth,
        format!("Taught by {name} ({by}, status {status}) at tick {tick}, from {example}. Proof:"),
    ));
    lines.extend(
        taught
            .proof
            .iter()
            .map(|goal| (depth + 1 + (goal.len() - goal.trim_start().len()) / 2, goal.clone())),
    );
}

fn steps(specs: &[Short<StepSpec>], depth: usize, lines: &mut Vec<(usize, String)>) {
    for step in specs {
        let keyed = |key: &str, value: Option<&String>| value.map(|value| format!("{key} {value}"));
        let parts = [
            step.act.first().cloned(),
            step.say
                .first()
                .or(step.fact.as_ref())
                .or(step.opinion.as_ref())
                .map(|line| format!("say \"{line}\"")),
            step.call.as_ref().map(|name| format!("do {name}")),
            keyed("go to", step.go.as_ref()),
            keyed("roam where", step.roam.as_ref()),
            step.pause.map(|ticks| format!("pause for {ticks}")),
            keyed("if", step.condition.as_ref()),
            keyed("await", step.awaited.first()),
            keyed("if", step.when.as_ref()),
        ];
        lines.push((depth, parts.into_iter().flatten().collect::<Vec<_>>().join(" ")));
        steps(&step.then, depth + 1, lines);
        if !step.otherwise.is_empty() {
            lines.push((depth, "else".into()));
            steps(&step.otherwise, depth + 1, lines);
        }
    }
}

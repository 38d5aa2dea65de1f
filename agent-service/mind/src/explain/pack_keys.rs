//! Puts a mind's parts into words for a reader, and says under which keys a pack has them.

use troupe_logic::Term;
use troupe_model::{Step, payload};

use crate::character::interaction::is_interaction;
use crate::cycle::Context;

/// Enough to know a text again by.
const QUOTED_BYTES: usize = 120;

impl Context<'_> {
    /// The path of keys under which the behaviour with this id was written. For one that a faculty has
    /// put together, it is that of its action, or else empty.
    pub(crate) fn origin(&self, id: &str) -> String {
        let (persona, repertoire) = (self.persona, &self.persona.repertoire);
        let owned = |is_own: bool, path: &str| match is_own {
            true => format!("cast.{}.{path}", self.me),
            false => format!("stock.{path}"),
        };
        let Some((table, name)) = id.split_once('.') else { return String::new() };
        match table {
            "own" => owned(repertoire.is_own(id), name),
            "behaviour" if repertoire.all(name).any(|found| found.id == id && is_interaction(found)) => {
                owned(repertoire.is_own(id), &format!("interaction.{name}"))
            }
            "behaviour" => owned(repertoire.is_own(id), id),
            "state" => {
                owned(repertoire.is_own(id), &format!("interaction.{}", name.replacen('.', ".state.", 1)))
            }
            "voice" => {
                let (lines, number) = id.rsplit_once('.').unwrap_or((id, ""));
                let index = number.parse::<usize>().unwrap_or(1).saturating_sub(1);
                owned(
                    repertoire.has_own_lines(name.split('.').next().unwrap_or(name)),
                    &format!("{lines}[{index}]"),
                )
            }
            "reading" => {
                let stock = repertoire.stock().and_then(|stock| stock.readings.get(name));
                owned(
                    !stock.zip(persona.readings.get(name)).is_some_and(|(a, b)| std::sync::Arc::ptr_eq(a, b)),
                    id,
                )
            }
            "social" => {
                let own = persona.social.rules().find(|rule| rule.name == name);
                owned(!own.zip(repertoire.stock()).is_some_and(|(rule, stock)| stock.social.has(rule)), id)
            }
            "duty" if let Some(duty) = self.followed().into_iter().find(|duty| duty.concept == name) => {
                if duty.written.is_some() {
                    owned(true, id)
                } else {
                    String::new()
                }
            }
            "game" => format!("thing.{name}"),
            "thread" | "response" | "problem" | "known" => id.into(),
            _ => self.definitions.action(name).map(|_| format!("action.{name}")).unwrap_or_default(),
        }
    }
}

/// Without payloads, and with long texts cut short.
pub(crate) fn brief(term: &Term) -> String {
    let shorter = |part: &Term| match part {
        _ if payload::is_payload(part) => Some(Term::var("_")),
        Term::Text(text) if text.len() > QUOTED_BYTES => {
            Some(Term::text(format!("{}...", &text[..text.floor_char_boundary(QUOTED_BYTES)])))
        }
        _ => None,
    };
    term.replaced(&shorter).to_string()
}

pub(crate) fn in_words(step: &Step) -> String {
    let first = |acts: &[Term]| acts.first().map(brief).unwrap_or_default();
    match step {
        Step::Act(acts) | Step::Voiced { acts, .. } => first(acts),
        Step::Call { name, .. } => format!("do {name}"),
        Step::Become(names) if names.is_empty() => "end".into(),
        Step::Become(names) => format!("go on to {}", troupe_diagnostics::listed(names, "or")),
        Step::Go { to, .. } => format!("go to {to}"),
        Step::Roam(when) if when.is_empty() => "roam".into(),
        Step::Roam(when) => format!("roam to where {when}"),
        Step::If { when, then, otherwise } => {
            let branch = |steps: &[Step]| steps.iter().map(in_words).collect::<Vec<_>>().join(", ");
            match (branch(then), branch(otherwise)) {
                (then, otherwise) if otherwise.is_empty() => format!("if {when}: {then}"),
                (then, otherwise) => format!("if {when}: {then}; or else: {otherwise}"),
            }
        }
        Step::Await { on, ticks, .. } if on.is_empty() => format!("pause for {ticks} ticks"),
        Step::Await { on, ticks, .. } => {
            let on: Vec<String> = on.iter().map(brief).collect();
            format!("wait up to {ticks} ticks for {}", troupe_diagnostics::listed(&on, "or"))
        }
    }
}

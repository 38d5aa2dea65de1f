//! Plays whatever game it is seated at, by asking the world for a move that suits it.

use std::sync::Arc;

use troupe_logic::{Name, Term};
use troupe_model::Step;

use super::Faculty;
use crate::character::Persona;
use crate::character::spec::Style;
use crate::cycle::{Agenda, Context, Proposal};

/// A character with no style of its own plays cautiously when it is this afraid.
const CAUTIOUS_FEAR: i32 = 35;

/// From this much anger on, it plays boldly whatever its style, and lets its temper show.
const RASH_ANGER: i32 = 30;

/// Each this much anger costs it a point of skill.
const ANGER_PER_SKILL: i32 = 20;

pub(super) struct Game;

impl Faculty for Game {
    fn name(&self) -> Name {
        Name::fixed("game")
    }

    fn period(&self, _: &Persona) -> u32 {
        5
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        let afraid = cx.mood.get("fear").is_some_and(|fear| *fear >= CAUTIOUS_FEAR);
        let anger = cx.mood.get("anger").copied().unwrap_or(0);
        let skill = (i32::from(cx.persona.skill) - anger / ANGER_PER_SKILL).max(1);
        let style = match cx.persona.style {
            _ if anger >= RASH_ANGER => "bold",
            Some(Style::Cautious) => "cautious",
            None if afraid => "cautious",
            Some(Style::Bold) | None => "bold",
        };
        for table in cx.facts().subjects("turn", cx.me).filter(|table| cx.beliefs.in_view().contains(*table))
        {
            // The count makes each position a new question.
            let moves = cx
                .facts()
                .value("moves", table)
                .and_then(Term::as_text)
                .map_or(0, |moves| moves.split_whitespace().count());
            let question = Term::new(
                "game",
                [table.into(), Term::Int(skill.into()), Term::atom(style), Term::Int(moves as i64)],
            );
            let Some(advice) = agenda.ask(cx, question).into_iter().flatten().next() else { continue };
            let mut given = cx.bindings().with("Thing", table);
            let seated =
                cx.facts().with_first("playing", 2, &table.into()).iter().map(|fact| &fact.args()[1]);
            seated
                .filter(|who| who.as_atom() != Some(cx.me))
                .for_each(|opponent| given.set("Who", opponent.clone()));
            let moves = advice.behaviours.iter().filter(|advised| !agenda.is_running(&advised.id));
            if let Some(mut choice) = moves.into_iter().find_map(|advised| cx.ready(advised, &given)) {
                let mut reason = format!("it was advised {}", advice.what);
                if anger >= RASH_ANGER {
                    reason += &format!(", playing {style}ly at skill {skill} because its anger is {anger}");
                    if agenda.fresh_for(cx, "rash", &given).is_some() {
                        Arc::make_mut(&mut choice.behaviour).steps.insert(0, Step::call("rash"));
                    }
                }
                agenda.propose(Proposal { choice, answers: None, fit: 20, mark: Term::TRUE, reason });
            }
        }
    }
}

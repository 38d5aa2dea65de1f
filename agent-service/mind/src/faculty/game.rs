//! Takes the character's turns in games, by asking the world for a move that suits its skill and style.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_logic::{Name, Term};
use troupe_model::reason::with_logic;
use troupe_model::{MoodPurpose, Step, is_default};

use super::Faculty;
use crate::character::{KeySet, Keys, Persona, Table};

use crate::cycle::{Agenda, Context, Proposal};

/// A character with no style of its own plays cautiously when it is this afraid.
const CAUTIOUS_FEAR: i32 = 35;

/// From this much anger on, it plays boldly whatever its style, and lets its temper show.
const RASH_ANGER: i32 = 30;

/// Each this much anger costs it a point of skill.
const ANGER_PER_SKILL: i32 = 20;

/// The keys of the game faculty.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct GameSpec {
    /// How well it plays games, from 1 to 5.
    #[serde(skip_serializing_if = "is_default")]
    pub skill: Option<u8>,
    /// How it plays games. The default is `cautious` when it is afraid, and else `bold`.
    #[serde(skip_serializing_if = "is_default")]
    pub style: Option<Style>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Style {
    Bold,
    Cautious,
}

#[derive(Debug)]
struct GameKeys {
    skill: u8,
    style: Option<Style>,
}

impl Keys for GameKeys {
    type Spec = GameSpec;

    fn compile(spec: GameSpec, stock: Option<&Self>, table: &mut Table<'_, '_>) -> Self {
        if let Some(skill) = spec.skill {
            table.compiler.mistakes.check_range(&table.path.key("skill"), skill, 1..=5);
        }
        Self {
            skill: spec.skill.or(stock.map(|stock| stock.skill)).unwrap_or(1),
            style: spec.style.or_else(|| stock?.style),
        }
    }
}

pub(super) struct Game;

impl Faculty for Game {
    fn name(&self) -> Name {
        Name::fixed("game")
    }

    fn period(&self, _: &Persona) -> u32 {
        5
    }

    fn keys(&self) -> Option<KeySet> {
        Some(KeySet::of::<GameKeys>())
    }

    fn origin(&self, _: &Context<'_>, id: &str) -> Option<String> {
        id.strip_prefix("game.").map(|table| format!("thing.{table}"))
    }

    fn propose(&self, cx: &Context<'_>, agenda: &mut Agenda<'_>) {
        let keys = cx.persona.keys::<GameKeys>();
        let afraid = cx.definitions.felt(&cx.mood, MoodPurpose::GAME_CAUTION) >= CAUTIOUS_FEAR;
        let anger = cx.definitions.felt(&cx.mood, MoodPurpose::GAME_TEMPER);
        let skill = (i32::from(keys.skill) - anger / ANGER_PER_SKILL).max(1);
        let style = match keys.style {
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
            let players =
                cx.facts().with_first("playing", 2, &table.into()).iter().map(|fact| &fact.args()[1]);
            players
                .filter(|who| who.as_atom() != Some(cx.me))
                .for_each(|opponent| given.set("Who", opponent.clone()));
            let moves = advice.behaviours.iter().filter(|advised| !agenda.is_running(&advised.id));
            if let Some(mut choice) = moves.into_iter().find_map(|advised| cx.ready(advised, &given)) {
                let mut reason = format!(
                    "It is {}'s move, and this is the best that comes to mind",
                    cx.beliefs.called(cx.me)
                );
                if anger >= RASH_ANGER
                    && let Some(mood) = cx.definitions.mood_for.get(MoodPurpose::GAME_TEMPER.id)
                {
                    reason += &format!(", playing {style}ly because of {mood} ({anger})");
                    if agenda.fresh_for(cx, "rash", &given, |_| true).is_some() {
                        Arc::make_mut(&mut choice.behaviour).steps.insert(0, Step::call("rash"));
                    }
                }
                let reason = with_logic(&reason, &format!("{} at skill {skill}", advice.what));
                agenda.propose(Proposal { choice, answers: None, fit: 20, mark: Term::TRUE, reason });
            }
        }
    }
}

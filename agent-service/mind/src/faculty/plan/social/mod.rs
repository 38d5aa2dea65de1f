//! A character's static social state, and its social control program (Gratch, section 4).

mod program;
mod traits;

use std::sync::Arc;

use indexmap::IndexMap;
pub use program::SocialRuleSpec;
pub(crate) use program::{SPEECH_ACTS, SocialRule};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub(crate) use traits::Edits;
use troupe_diagnostics::{Code, KeyPath};
use troupe_logic::{Name, Query};
use troupe_model::{Id, is_default};
use troupe_planner::Stance;
use troupe_vocabulary::{Compiler, Reader};

use crate::character::spec::MindSpec;

const USUAL_IMPORTANCE: i32 = 50;

/// Something that a character wants, and plans for.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GoalSpec {
    /// The condition that it wants to be true. `Me` is the character.
    pub want: Option<String>,
    /// What follows "I want to". The default is its id.
    #[serde(skip_serializing_if = "is_default")]
    pub called: Option<String>,
    /// From 0 to 100. It sets the strength of the feelings about it. The default is 50, and at 0 it is not pursued.
    #[serde(skip_serializing_if = "is_default")]
    pub importance: Option<i32>,
    /// The condition under which it is wanted at all.
    #[serde(skip_serializing_if = "is_default")]
    pub when: Option<String>,
    /// The ticks after it is attained from which it is wanted again. The default is never.
    #[serde(skip_serializing_if = "is_default")]
    pub again: Option<u32>,
}

/// How a character stands toward one other.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TowardSpec {
    /// In place of its usual stance.
    #[serde(skip_serializing_if = "is_default")]
    pub stance: Option<Stance>,
    /// The default is `acquaintance`.
    #[serde(skip_serializing_if = "is_default")]
    pub relation: Option<Relation>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Friend,
    #[default]
    Acquaintance,
    Adversary,
}

impl Relation {
    const NAMES: [&str; 3] = ["friend", "acquaintance", "adversary"];
}

#[derive(Debug)]
pub(crate) struct Goal {
    pub want: Query,
    pub called: String,
    importance: i32,
    pub when: Query,
    pub again: Option<u32>,
}

/// All of it, as a character's tables have it. A director's [`Edits`] lie over this.
#[derive(Debug, Default)]
pub(crate) struct Disposition {
    stance: Stance,
    etiquette: bool,
    independence: bool,
    toward: IndexMap<Id, TowardSpec>,
    goals: IndexMap<Name, Arc<Goal>>,
    program: Name,
    /// Its own first, and then the stock's. Some may belong to other programs.
    rules: IndexMap<Name, Arc<SocialRule>>,
}

impl Disposition {
    pub fn compile(
        compiler: &mut Compiler<'_>,
        path: &KeyPath,
        spec: &MindSpec,
        stock: Option<&Disposition>,
    ) -> Self {
        for who in spec.toward.keys() {
            // A player's name is no id of the pack, so only a likely slip is reported.
            let known = || compiler.ids.into_iter().flatten().map(Name::as_str);
            if known().all(|id| who != id) && troupe_diagnostics::closest(who, known()).is_some() {
                compiler.mistakes.unknown(&path.key("toward").key(who), "character", who, known()).in_key();
            }
        }
        let goals = spec.goal.iter().map(|(name, spec)| {
            (name.clone(), Arc::new(goal(compiler, &path.key("goal").key(name), name, spec)))
        });
        let goals = crate::character::persona::over(goals.collect(), stock.map(|stock| &stock.goals));
        let rules = spec.social.iter().map(|(name, spec)| {
            (name.clone(), Arc::new(spec.compile(compiler, &path.key("social").key(name), name)))
        });
        let rules = crate::character::persona::over(rules.collect(), stock.map(|stock| &stock.rules));
        let program = spec.program.clone().or(stock.map(|stock| stock.program.clone())).unwrap_or_default();
        if spec.program.is_some() && rules.values().all(|rule| rule.program.as_ref() != Some(&program)) {
            let known = rules
                .values()
                .filter_map(|rule| rule.program.as_deref())
                .collect::<std::collections::BTreeSet<_>>();
            compiler.mistakes.unknown(&path.key("program"), "social program", &program, known);
        }
        Self {
            stance: spec.stance.or(stock.map(|stock| stock.stance)).unwrap_or_default(),
            etiquette: spec.etiquette.or(stock.map(|stock| stock.etiquette)).unwrap_or(true),
            independence: spec.independence.or(stock.map(|stock| stock.independence)).unwrap_or(false),
            toward: crate::character::persona::over(spec.toward.clone(), stock.map(|stock| &stock.toward)),
            goals,
            program,
            rules,
        }
    }

    pub fn has_goals(&self) -> bool {
        !self.goals.is_empty()
    }

    pub fn has(&self, rule: &SocialRule) -> bool {
        self.rules.get(&rule.name).is_some_and(|own| std::ptr::eq(&**own, rule))
    }

    /// Those of its program, in the order in which they are tried.
    pub fn rules(&self) -> impl Iterator<Item = &SocialRule> {
        self.rules
            .values()
            .map(|rule| &**rule)
            .filter(|rule| rule.program.as_ref().is_none_or(|program| *program == self.program))
    }
}

fn goal(compiler: &mut Compiler<'_>, path: &KeyPath, name: &Name, spec: &GoalSpec) -> Goal {
    compiler.id(path, name);
    if spec.want.is_none() {
        let mistake = compiler.mistakes.add(Code::Missing, path, "this goal wants nothing");
        mistake.in_key().help("give it a condition, such as `want = \"holds(Me, key)\"`");
    }
    let importance = spec.importance.unwrap_or(USUAL_IMPORTANCE);
    compiler.mistakes.check_range(&path.key("importance"), importance, 0..=100);
    Goal {
        // It is for the world to make true, so a mind's moods have no place in it.
        want: compiler.condition(&path.key("want"), spec.want.as_deref(), Reader::World),
        called: spec.called.clone().unwrap_or_else(|| name.replace('_', " ")),
        importance,
        when: compiler.condition(&path.key("when"), spec.when.as_deref(), Reader::Mind),
        again: spec.again,
    }
}

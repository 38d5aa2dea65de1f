//! The plan faculty's keys: a character's goals, its static social state, and its social control program
//! (Gratch, section 4).

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Code, KeyPath};
use troupe_language::spaced;
use troupe_logic::{Name, Query};
use troupe_model::{Demand, is_default};
use troupe_planner::Stance;
use troupe_vocabulary::{Compiler, Reader};

use super::program::{SocialRule, SocialRuleSpec};
use super::traits;
use crate::character::persona::over;
use crate::character::{Keys, Table};

const USUAL_IMPORTANCE: i32 = 50;

/// The keys of the plan faculty.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct PlanSpec {
    /// How it treats others' plans when it makes its own. The default is `fair`.
    #[serde(skip_serializing_if = "is_default")]
    pub stance: Option<Stance>,
    /// Whether it notices that others are in trouble, and volunteers help. The default is `true`.
    #[serde(skip_serializing_if = "is_default")]
    pub etiquette: Option<bool>,
    /// Whether it refuses to rely on another's steps. The default is `false`.
    #[serde(skip_serializing_if = "is_default")]
    pub independence: Option<bool>,
    /// The social control program that it follows.
    #[serde(skip_serializing_if = "is_default")]
    pub program: Option<Name>,
    /// What it wants, and plans for.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub goal: IndexMap<Name, GoalSpec>,
    /// Social rules, in the order in which they are tried.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub social: IndexMap<Name, SocialRuleSpec>,
}

/// Something that a character wants, and plans for.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct GoalSpec {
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

#[derive(Debug)]
pub(super) struct Goal {
    pub want: Query,
    pub called: String,
    pub importance: i32,
    pub when: Query,
    pub again: Option<u32>,
}

/// As a character's file has them. `traits.rs` reads them with a director's changes.
#[derive(Debug)]
pub(super) struct PlanKeys {
    pub stance: Option<Stance>,
    pub etiquette: bool,
    pub independence: bool,
    pub goals: IndexMap<Name, Arc<Goal>>,
    program: Name,
    /// Its own first, and then the stock's. Some may belong to other programs.
    rules: IndexMap<Name, Arc<SocialRule>>,
}

impl Keys for PlanKeys {
    type Spec = PlanSpec;

    fn compile(spec: PlanSpec, stock: Option<&Self>, table: &mut Table<'_, '_>) -> Self {
        let (compiler, path) = (&mut *table.compiler, table.path);
        let goals = spec.goal.iter().map(|(name, spec)| {
            (name.clone(), Arc::new(goal(compiler, &path.key("goal").key(name), name, spec)))
        });
        let goals = over(goals.collect(), stock.map(|stock| &stock.goals));
        let rules = spec.social.iter().map(|(name, spec)| {
            (name.clone(), Arc::new(spec.compile(compiler, &path.key("social").key(name), name)))
        });
        let rules = over(rules.collect(), stock.map(|stock| &stock.rules));
        let program = spec.program.clone().or(stock.map(|stock| stock.program.clone())).unwrap_or_default();
        if spec.program.is_some() && rules.values().all(|rule| rule.program.as_ref() != Some(&program)) {
            let known = rules.values().filter_map(|rule| rule.program.as_deref()).collect::<BTreeSet<_>>();
            compiler.mistakes.unknown(&path.key("program"), "social program", &program, known);
        }
        Self {
            stance: spec.stance.or_else(|| stock?.stance),
            etiquette: spec.etiquette.or(stock.map(|stock| stock.etiquette)).unwrap_or(true),
            independence: spec.independence.or(stock.map(|stock| stock.independence)).unwrap_or(false),

            goals,
            program,
            rules,
        }
    }

    fn vet(&self, name: &str, demand: &Demand) -> Result<(), String> {
        match demand {
            Demand::Set(path, value) => traits::vet(self, name, path, value),
            _ => Ok(()),
        }
    }

    fn uses_planner(&self) -> bool {
        !self.goals.is_empty()
    }
}

impl PlanKeys {
    /// Whether this very rule is among its own or inherited ones.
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
        called: spec.called.clone().unwrap_or_else(|| spaced(name)),
        importance,
        when: compiler.condition(&path.key("when"), spec.when.as_deref(), Reader::Mind),
        again: spec.again,
    }
}

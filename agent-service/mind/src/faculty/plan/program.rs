//! The rules of a social control program. They see plans only as wholes, by their ids.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Code, KeyPath, Short};
use troupe_logic::{Name, Predicate, Query, Term};
use troupe_model::{Behaviour, Step, is_default};
use troupe_planner::Stance;
use troupe_vocabulary::{Compiler, Reader, Seen, StepSpec};

pub(super) const SPEECH_ACTS: [&str; 10] = [
    "inform",
    "ask",
    "request",
    "facilitate",
    "inform_problem",
    "propose",
    "revising",
    "accept",
    "reject",
    "forget",
];

/// The social state, which `docs/author/social-rules.md` explains.
const STATE: &str = "wants/1 foremost/1 attained/1 mine/1 draft/1 theirs/2 fragment/1 news/2 spares/2 left_out/1 joint/1 party/2 serves/2 searching/1 \
    complete/1 blocked/1 broken/1 yielding/1 stalled/1 workable/1 relies/1 frozen/1 enabled/1 offered/1 agreed/1 refused/2 \
    threatens/2 relevant/2 depends/2 rivals/2 conflict/3 knows/2 outdated/2 helped/2 helped_by/2 owes/4 ignored/1 \
    offers_made/1 quiet/1 present/1 looks/2 stance/2 relation/2 outranks/2 etiquette/0 independent/0 blames/1 feels/3 \
    feels_about/3 favour/3";

const PRIMITIVES: &str =
    "create/1 destroy/1 populate/2 modifiable/1 freeze/1 enable/1 disable/1 stance/3 involve/1";

/// A social rule. The first whose condition holds fires, once for each way in which it holds.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct SocialRuleSpec {
    /// The program that it is part of. The default is every program.
    #[serde(skip_serializing_if = "is_default")]
    pub program: Option<Name>,
    /// A condition on the social state and the character's beliefs.
    pub when: Option<String>,
    /// A speech act, to `Who` and about `Plan`.
    #[serde(skip_serializing_if = "is_default")]
    pub speak: Option<Name>,
    /// The class of lines that words the speech act.
    #[serde(skip_serializing_if = "is_default")]
    pub line: Option<Name>,
    /// Steps to do after it.
    #[serde(rename = "do", skip_serializing_if = "is_default")]
    pub steps: Vec<Short<StepSpec>>,
    /// Plan primitives, with commas between, such as `freeze(Plan), enable(Plan)`.
    #[serde(skip_serializing_if = "is_default")]
    pub then: Option<String>,
    /// Its steps do not wait for a turn in the talk.
    #[serde(skip_serializing_if = "is_default")]
    pub aside: bool,
    /// The ticks after which it may fire again in the same way. The default is never.
    #[serde(skip_serializing_if = "is_default")]
    pub rest: Option<u32>,
}

#[derive(Debug)]
pub(super) struct SocialRule {
    pub name: Name,
    pub program: Option<Name>,
    pub when: Query,
    /// The variables whose values tell one firing from another.
    pub keys: Vec<Name>,
    /// The act, and the class of its lines.
    pub speech: Option<(Name, Name)>,
    pub steps: Vec<Step>,
    pub primitives: Vec<Term>,
    pub is_aside: bool,
    pub rest: Option<u32>,
}

fn predicates(list: &str) -> impl Iterator<Item = Predicate> {
    list.split_whitespace().filter_map(|one| {
        one.split_once('/').and_then(|(name, arity)| Some(Predicate::new(name, arity.parse().ok()?)))
    })
}

impl SocialRuleSpec {
    pub(super) fn compile(&self, world: &mut Compiler<'_>, path: &KeyPath, name: &Name) -> SocialRule {
        let known: Option<BTreeSet<_>> =
            world.predicates.map(|known| known.iter().cloned().chain(predicates(STATE)).collect());
        // Its constants are stances, feelings and goals, which the world knows nothing of.
        let mut social = Compiler {
            definitions: world.definitions,
            predicates: known.as_ref(),
            ids: None,
            mistakes: world.mistakes,
            seen: Seen::default(),
        };
        let when = social.condition(&path.key("when"), self.when.as_deref(), Reader::Mind);
        let mut bound = [&Behaviour::GIVEN[..1], &when.term().variables()].concat();
        let keys = bound[1..].iter().filter(|name| !name.starts_with('_')).cloned().collect();

        let speech = match (&self.speak, &self.line) {
            (Some(act), Some(line)) => {
                if !SPEECH_ACTS.contains(&act.as_str()) {
                    world.mistakes.unknown(&path.key("speak"), "speech act", act, SPEECH_ACTS);
                }
                world.check_bound(&path.key("speak"), act, &["Who".into()], &bound);
                world.seen.calls.push((path.key("line"), line.clone()));
                Some((act.clone(), line.clone()))
            }
            (None, None) => None,
            _ => {
                let mistake = world.mistakes.add(Code::Missing, path, "`speak` and `line` go together");
                mistake.in_key().help("give the speech act in one, and its class of lines in the other");
                None
            }
        };
        let primitives =
            self.then.as_ref().map(|text| primitives(world, &path.key("then"), text, bound.clone()));
        bound.extend(["Words".into(), "Hint".into(), "Thing".into()]);
        let steps = world.steps(&path.key("do"), &self.steps, &mut bound, 0);
        if self.when.is_none()
            || (speech.is_none() && steps.is_empty() && primitives.is_none() && self.speak.is_none())
        {
            let mistake = world.mistakes.add(Code::Missing, path, "this social rule is incomplete");
            mistake.in_key().help("give it `when`, and `speak`, `do` or `then`");
        }
        let (name, program, primitives) =
            (name.clone(), self.program.clone(), primitives.unwrap_or_default());
        SocialRule {
            name,
            program,
            when,
            keys,
            speech,
            steps,
            primitives,
            is_aside: self.aside,
            rest: self.rest,
        }
    }
}

fn primitives(compiler: &mut Compiler<'_>, path: &KeyPath, text: &str, mut bound: Vec<Name>) -> Vec<Term> {
    let all = compiler.term(path, text).map(|all| all.conjuncts().to_vec()).unwrap_or_default();
    for primitive in &all {
        match primitive.parts() {
            (name, _) if predicates(PRIMITIVES).all(|known| primitive.predicate() != Some(known)) => {
                let mistake = compiler.mistakes.add(
                    Code::UnknownPredicate,
                    path,
                    format!("`{primitive}` is not a plan primitive"),
                );
                mistake.at_word(text, name).help(format!("they are {}", PRIMITIVES.replace(' ', ", ")));
            }
            ("create", [Term::Var(new)]) => bound.push(new.clone()),
            ("stance", [_, _, Term::Atom(stance)]) if Stance::named(stance).is_none() => {
                compiler.mistakes.unknown(path, "stance", stance, Stance::NAMES).at_word(text, stance);
            }
            _ => compiler.check_bound(path, text, &primitive.variables(), &bound),
        }
    }
    all
}

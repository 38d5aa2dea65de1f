//! Compiles what the world needs in order to understand speech: the `[intent]` tables, and an index of names.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_diagnostics::{Code, KeyPath};
use troupe_language::{Intent, Interpreter, Part, Usage, Wording, plain_words};
use troupe_logic::Name;
use troupe_model::text::MAX_LINE_BYTES;
use troupe_model::{Id, is_default};
use troupe_vocabulary::Compiler;

use super::{CompiledPack, Entity};
use crate::spec::{Doer, WorldSpec};

/// Something that people may mean. Speech that is like one of its examples is an event of that class.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct IntentSpec {
    /// Sentences that mean it. In one, `a|b` is either word, and a `*` at an end is any more words.
    pub examples: Vec<String>,
    /// Another class that such speech belongs to. An act of that class that has no words has this intent.
    #[serde(skip_serializing_if = "is_default")]
    pub class: Option<Name>,
    /// The intent of a sentence that denies one of the examples.
    #[serde(skip_serializing_if = "is_default")]
    pub opposite: Option<Name>,
    /// Whether the standard library supplied it.
    #[serde(skip)]
    pub is_fallback: bool,
}

#[derive(Default)]
pub(crate) struct Hearing {
    intents: Vec<Intent>,
    /// Each intent that has a class, with that class.
    pub classes: Vec<(Name, Name)>,
    /// The pack's entities, by each word of their names.
    pub by_word: BTreeMap<String, Vec<Id>>,
    /// The words that name things which are made in play.
    pub class_words: BTreeSet<String>,
    /// Built when something is first said, since many loads only check a pack.
    interpreter: OnceLock<Interpreter>,
}

impl Hearing {
    pub fn compile(
        compiler: &mut Compiler<'_>,
        spec: &WorldSpec,
        entities: &BTreeMap<Id, Entity>,
        classes: &BTreeMap<Name, Entity>,
    ) -> Self {
        let mut hearing = Self::default();
        for (name, intent) in &spec.intent {
            intent.check(compiler, spec, name);
            let IntentSpec { examples, class, opposite, is_fallback } = intent.clone();
            hearing.classes.extend(class.map(|class| (name.clone(), class)));
            hearing.intents.push(Intent {
                name: name.clone(),
                examples,
                opposite,
                is_authored: !is_fallback,
            });
        }
        for (id, entity) in entities {
            for word in BTreeSet::from_iter(entity.names.iter().flatten()) {
                hearing.by_word.entry(word.clone()).or_default().push(id.clone());
            }
        }
        hearing.class_words = classes.values().flat_map(|class| class.names.concat()).collect();
        hearing
    }
}

impl IntentSpec {
    fn check(&self, compiler: &mut Compiler<'_>, spec: &WorldSpec, name: &Name) {
        let path = KeyPath::of(&["intent", name]);
        compiler.id(&path, name);
        if self.examples.is_empty() {
            let mistake = compiler.mistakes.add(Code::Missing, &path, "this intent has no examples");
            mistake.in_key().help("add `examples`, with a few sentences that mean it");
        }
        for (index, example) in self.examples.iter().enumerate() {
            let path = path.key("examples").index(index);
            if example.len() > MAX_LINE_BYTES {
                let message = format!("an example may have at most {MAX_LINE_BYTES} bytes");
                compiler.mistakes.add(Code::OutOfRange, &path, message).help("shorten it");
            } else if !example.contains(|letter: char| letter.is_ascii_alphanumeric())
                && plain_words(example).is_empty()
            {
                compiler
                    .mistakes
                    .add(Code::Missing, &path, "this example has no words")
                    .help("write a sentence");
            }
        }
        if let Some(class) = &self.class {
            compiler.id(&path.key("class"), class);
        }
        if let Some(opposite) = self.opposite.as_ref().filter(|opposite| !spec.intent.contains_key(*opposite))
        {
            compiler.mistakes.unknown(
                &path.key("opposite"),
                "intent",
                opposite,
                spec.intent.keys().map(Name::as_str),
            );
        }
    }
}

impl WorldSpec {
    /// Every class that an event can have because of what is said in it, or of the case that applies.
    pub(super) fn added_classes(&self) -> Vec<Name> {
        let intents = self.intent.iter().flat_map(|(name, intent)| [name].into_iter().chain(&intent.class));
        let all =
            self.topic.keys().chain(intents).cloned().chain(Interpreter::grammar_intents().map(Name::from));
        let cases = self.action.values().flat_map(|action| action.case.values());
        BTreeSet::from_iter(all.chain(cases.flat_map(|case| case.is.clone()))).into_iter().collect()
    }
}

impl CompiledPack {
    pub fn interpreter(&self) -> &Interpreter {
        self.hearing.interpreter.get_or_init(|| {
            let signatures = self.definitions.actions.iter().zip(&self.actions);
            let usages = signatures.flat_map(|(signature, action)| {
                let usage = |wording: &Wording, subject| Usage {
                    act: signature.act.clone(),
                    params: signature.params.clone(),
                    wording: wording.clone(),
                    subject,
                    is_last_resort: false,
                };
                let typed = signature.wordings.iter().filter(|_| action.by != Doer::World);
                // A last resort's `tell` says that nothing came of it, and is no way to ask about it.
                let is_asked_about = !signature.wordings.is_empty() || action.by == Doer::World;
                let recounts = signature.recounts.iter().filter(|_| is_asked_about);
                let recounted = recounts.filter_map(|recount| match recount.subject.0[..] {
                    [] => Some(usage(&recount.phrase, None)),
                    [Part::Param(subject)] => Some(usage(&recount.phrase, Some(subject))),
                    _ => None,
                });
                Vec::from_iter(typed.map(|wording| usage(wording, None)).chain(recounted))
            });
            // A synonym's action has wordings of its own.
            let actions = &self.definitions.actions;
            let last_resorts = self.last_resorts().filter(|syntax| {
                actions[syntax.action].wordings.is_empty() && self.actions[syntax.action].by != Doer::World
            });
            let last_resorts = last_resorts.map(|syntax| Usage {
                act: actions[syntax.action].act.clone(),
                params: syntax.params.to_vec(),
                wording: syntax.wording.clone(),
                subject: None,
                is_last_resort: true,
            });
            Interpreter::new(self.hearing.intents.clone(), usages.chain(last_resorts))
        })
    }
}

//! Compiles an act that is written as a player would type it, such as `give {Thing} to {Who}`.

use std::collections::BTreeSet;

use troupe_diagnostics::{Code, KeyPath, suggestion};
use troupe_language::{
    ParamKind, Split, Word, act_term, closest, is_article, listed, pieces, placeholders, words,
};
use troupe_logic::{Name, Term};
use troupe_model::Signature;

use crate::Compiler;

/// Most readings are thrown away, and finding the nearest name is slow, so a way out is put off until it is wanted.
type Help<'s> = Box<dyn FnOnce() -> String + 's>;

impl Compiler<'_> {
    /// The act as a term. Arguments that the wording leaves out are `_`.
    pub fn act(&mut self, path: &KeyPath, text: &str) -> Term {
        let typed = words(text);
        let (first, mut readings) = (Name::from(typed.first().map_or("", |word| &word.text)), Vec::new());
        for action in &self.definitions.actions {
            for wording in
                action.wordings.iter().filter(|wording| wording.verb().is_none_or(|verb| *verb == first))
            {
                for split in wording.splits(&action.params, &typed) {
                    let reading = self.fill(action, &split, text, &typed);
                    if wording.verb().is_some() || reading.is_ok() {
                        readings.push((wording.fixed_words(), reading));
                    }
                }
            }
        }
        // The most specific wording decides, so that a wrong id is reported and not read as speech.
        let best = readings.into_iter().rev().max_by_key(|(fixed, reading)| (*fixed, reading.is_ok()));
        let is_shown = !self.mistakes.is_full();
        let best = best.map(|(_, reading)| reading.map_err(|(words, help)| (words, is_shown.then(help))));
        match best {
            Some(Ok(act)) => return act,
            Some(Err((words, help))) => {
                let mistake =
                    self.mistakes.add(Code::UnknownName, path, format!("nothing is named \"{words}\""));
                mistake.at_word(text, &words).help = help;
            }
            None => {
                let help = is_shown.then(|| self.usage(typed.first().map_or("", |word| &word.text)));
                self.mistakes
                    .add(Code::UnknownAct, path, format!("no action is typed like \"{text}\""))
                    .help = help;
            }
        }
        Term::atom("wait")
    }

    /// What a behaviour answers or awaits: the name of an act, a class or a topic, or else an act.
    pub fn trigger(&mut self, path: &KeyPath, text: &str) -> Term {
        let definitions = self.definitions;
        let classes =
            definitions.actions.iter().flat_map(|action| action.classes.iter().chain([&action.act]));
        let names = classes.chain(&definitions.topics).chain(&definitions.percepts).map(Name::as_str);
        let verbs = || {
            definitions
                .actions
                .iter()
                .flat_map(|action| &action.wordings)
                .filter_map(|wording| wording.verb())
        };
        // The library answers news, whether or not this world has an action that makes any.
        if names.clone().chain(["newsworthy", "shameful"]).any(|name| name == text) {
            Term::atom(text)
        } else if text.contains(' ') || verbs().any(|verb| verb == text) {
            self.act(path, text)
        } else {
            self.mistakes.unknown(path, "act, class of acts or topic", text, names.collect::<BTreeSet<_>>());
            Term::atom(text)
        }
    }

    /// A spoken line, or with a `*` before it a gesture.
    pub fn line(&mut self, path: &KeyPath, text: &str, bound: &[Name]) -> Term {
        match text.strip_prefix('*') {
            Some(gesture) => {
                self.template(path, text, &[bound, &["Actor".into()]].concat());
                Term::new("gesture", [Term::text(gesture.trim())])
            }
            None => {
                self.speech(path, text, bound);
                Term::new("say", [Term::text(text)])
            }
        }
    }

    /// Checks words that are to be spoken.
    pub fn speech(&mut self, path: &KeyPath, text: &str, bound: &[Name]) {
        if text.trim().is_empty() {
            self.mistakes
                .add(Code::Missing, path, "this line is empty")
                .help("write what is said, or remove it");
        }
        match pieces(text) {
            Ok(_) => self.check_bound(path, text, &Vec::from_iter(placeholders(text).map(Name::from)), bound),
            Err(at) => {
                let mistake = self.mistakes.add(Code::Wording, path, "this brace has no partner");
                mistake.within(at..at + 1).help("write `{{` or `}}` for a brace itself");
            }
        }
    }

    /// The error is the words that name nothing, and a way out.
    fn fill<'s>(
        &'s self,
        action: &'s Signature,
        split: &Split,
        text: &str,
        typed: &[Word],
    ) -> Result<Term, (String, Help<'s>)> {
        let mut args = vec![None; action.params.len()];
        for (param, range) in split {
            let written = &text[typed[range.start].at.start..typed[range.end - 1].at.end];
            let variable = written.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).map(Name::from);
            let named = typed[range.clone()].iter().map(|word| word.text.as_str());
            let id = named.filter(|word| !is_article(word)).collect::<Vec<_>>().join("_");
            let unknown = |help: &'static str| Err((written.into(), Box::new(|| help.into()) as Help<'s>));
            let arg = match (&action.params[*param].kind, variable.filter(Name::is_variable)) {
                (_, Some(variable)) => Term::Var(variable),
                (ParamKind::Text | ParamKind::Gesture, _) => Term::text(written),
                (ParamKind::Number, _) => {
                    id.parse().map(Term::Int).or_else(|_| unknown("write a whole number"))?
                }
                (ParamKind::Choice(choices), _) if !choices.iter().any(|choice| *choice == *id) => {
                    return Err((
                        written.into(),
                        Box::new(move || suggestion(&id, choices.iter().map(Name::as_str))),
                    ));
                }
                (ParamKind::Payload, _) => return unknown("only a mind's own faculties give a payload"),
                (ParamKind::Word, _) if Name::from(id.as_str()).is_plain() => Term::atom(id),
                _ if let Some(ids) = self.ids.filter(|ids| !ids.contains(id.as_str())) => {
                    return Err((
                        written.into(),
                        Box::new(move || suggestion(&id, ids.iter().map(Name::as_str))),
                    ));
                }
                _ if !Name::from(id.as_str()).is_plain() => {
                    return unknown("write an id or a {Variable}");
                }
                _ => Term::atom(id),
            };
            args[*param] = Some(arg);
        }
        Ok(act_term(&action.act, &args))
    }

    fn usage(&self, verb: &str) -> String {
        let all = self
            .definitions
            .actions
            .iter()
            .flat_map(|action| action.wordings.iter().map(move |w| (action, w)));
        let verbs: Vec<&str> =
            all.clone().filter_map(|(_, wording)| wording.verb()).map(Name::as_str).collect();
        let Some(meant) = closest(verb, verbs).or(Some(verb).filter(|verb| verb.len() == 1)) else {
            return "write an act as a player would type it; words to be spoken go in `say`, `fact` or `opinion`".into();
        };
        let forms = all.filter(|(_, wording)| wording.verb().is_some_and(|first| first == meant));
        let forms =
            forms.map(|(action, wording)| wording.show(|param| format!("{{{}}}", action.params[param].name)));
        format!(
            "did you mean {}?",
            listed(&forms.take(3).map(|form| format!("\"{form}\"")).collect::<Vec<_>>(), "or")
        )
    }
}

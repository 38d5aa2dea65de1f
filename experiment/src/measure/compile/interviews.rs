//! Compiles an experiment's `[interview]`, `[questionnaire]` and `[network]` tables.

use std::collections::BTreeSet;

use troupe_diagnostics::{Code, KeyPath};
use troupe_language::{capitalised, spaced};
use troupe_logic::{Name, Term};
use troupe_model::recollection;
use troupe_model::text::{MAX_LINE_BYTES, clean};

use super::Compilation;
use crate::measure::hearing::{Hearing, Misheard};
use crate::measure::interview::{Question, comparable};
use crate::measure::sample::WHO;
use crate::measure::{ConditionPack, Interview, Sample, Schedule};
use crate::spec::{InterviewSpec, ItemSpec, NetworkSpec, check_id, item};
use crate::{Scalar, Spec};

/// The most times that an interview is held or the network is read, in a run.
const MAX_ROUNDS: u64 = 100;

const MAX_ITEMS: usize = 100;

pub(super) const NOT_POLAR: &str = "the question does not ask for yes or no";

/// The first tick at which each of a script's players types.
fn players<'a>(pack: &ConditionPack<'a>) -> impl Iterator<Item = (Name, u64)> + use<'a> {
    let lines = pack.script.0.iter().filter(|line| line.direction.is_none());
    lines.map(|line| (line.who.to_lowercase().into(), line.tick.0))
}

impl<'a> Compilation<'a> {
    /// The interviews, and then the questionnaires.
    pub(super) fn interviews(&mut self, spec: &'a Spec) -> Vec<Interview> {
        let hearings: Vec<Hearing<'_>> = self.packs.iter().map(Hearing::new).collect();
        let mut all = Vec::new();
        for (table, specs) in [("interview", &spec.interview), ("questionnaire", &spec.questionnaire)] {
            for (id, written) in specs {
                let (path, is_questionnaire) = (KeyPath::of(&[table, id]), table == "questionnaire");
                if is_questionnaire && spec.interview.contains_key(id) {
                    self.mistake(Code::DefinedTwice, &path, format!("an interview is also named \"{id}\""))
                        .in_key()
                        .help("rename one of them");
                }
                let InterviewSpec { who, among, at, every, listener, .. } = written;
                let sample = self.sample(&path, who, among, (at, *every));
                self.check_respondents(&path, who);
                listener.iter().for_each(|listener| self.check_listener(&path, listener, &sample));
                all.push(Interview {
                    id: id.clone(),
                    name: written.name.clone().unwrap_or_else(|| capitalised(&spaced(id))),
                    about: written.about.clone(),
                    is_questionnaire,
                    listener: listener.clone(),
                    questions: self.questions(&path, written, is_questionnaire, &hearings),
                    sample,
                });
            }
        }
        all
    }

    pub(super) fn network(&mut self, spec: &'a NetworkSpec) -> Sample {
        let (path, NetworkSpec { who, among, at, every }) = (KeyPath::of(&["network"]), spec);
        let people = self.packs.iter().flat_map(|pack| {
            pack.edition.world.cast.keys().cloned().chain(players(pack).map(|(player, _)| player))
        });
        self.check_people(&path, who, "character or player", people.collect());
        self.sample(&path, who, among, (at, *every))
    }

    fn sample(
        &mut self,
        path: &KeyPath,
        who: &[Name],
        among: &'a Option<String>,
        when: (&[Scalar], Option<u64>),
    ) -> Sample {
        let schedule = Schedule::compile(path, when, MAX_ROUNDS, self.conditions, self.compiler.mistakes);
        let among = among.as_ref().map(|text| {
            let (at, before) = (path.key("among"), self.compiler.mistakes.len());
            let query = self.condition(&at, text, vec![WHO.into()], &[]);
            if self.reads_event(&query) {
                self.no_event(&at);
            } else if self.compiler.mistakes.len() == before
                && !query.term().variables().contains(&WHO.into())
            {
                self.mistake(Code::Unbound, &at, format!("this says nothing of `{WHO}`"))
                    .help("write `Who` for the person, as in `role(Who, guard)`");
            }
            (query, text.trim().into())
        });
        Sample { schedule: schedule.unwrap_or_else(Schedule::end), who: who.to_vec(), among }
    }

    fn check_respondents(&mut self, path: &KeyPath, who: &[Name]) {
        let cast = self.conditions.iter().flat_map(|condition| condition.cast.iter().cloned());
        self.check_people(path, who, "character with a mind of Troupe's", cast.collect());
    }

    fn check_people(&mut self, path: &KeyPath, who: &[Name], what: &str, known: BTreeSet<Name>) {
        for (index, name) in who.iter().enumerate().filter(|(_, name)| !known.contains(*name)) {
            let at = item(path.key("who"), index, who.len());
            if !self.packs.is_empty() {
                self.compiler.mistakes.unknown(&at, what, name, known.iter().map(Name::as_str));
            }
        }
    }

    /// The listener must be in every condition's story by the time of the first question.
    fn check_listener(&mut self, path: &KeyPath, listener: &Name, sample: &Sample) {
        let at = path.key("as");
        if sample.who == [listener.clone()] {
            self.mistake(Code::Clash, &at, format!("\"{listener}\" cannot interview itself"))
                .help("name somebody else, or leave `as` out");
        }
        for (pack, condition) in self.packs.iter().zip(self.conditions) {
            let (cast, first) = (&pack.edition.world.cast, sample.schedule.first(condition.settings.ticks));
            if cast.contains_key(listener)
                || players(pack).any(|(who, tick)| who == *listener && tick < first)
            {
                continue;
            }
            let is_player = self.packs.iter().flat_map(players).any(|(who, _)| who == *listener);
            if is_player || self.packs.iter().any(|pack| pack.edition.world.cast.contains_key(listener)) {
                let message =
                    format!("\"{listener}\" is not in the story of {} by tick {first}", condition.id);
                self.mistake(Code::Clash, &at, message).help("ask later, or as somebody who is always there");
            } else {
                self.compiler.mistakes.unknown(
                    &at,
                    "character or player",
                    listener,
                    cast.keys().map(Name::as_str),
                );
            }
            return;
        }
    }

    fn questions(
        &mut self,
        path: &KeyPath,
        spec: &InterviewSpec,
        is_questionnaire: bool,
        hearings: &[Hearing<'_>],
    ) -> Vec<Question> {
        let (code, key, message, help) = match (is_questionnaire, &spec.ask, spec.item.len()) {
            (false, ask, 0) => return vec![self.question(path, ask, hearings)],
            (true, None, 1..=MAX_ITEMS) => {
                let items = spec.item.iter();
                return items
                    .map(|(id, spec)| self.item(&path.key("item").key(id), id, spec, hearings))
                    .collect();
            }
            (false, ..) => (
                Code::Clash,
                "item",
                "an interview has one question",
                "for items, write `[questionnaire.ID]`".into(),
            ),
            (true, None, 1..) => {
                (Code::OutOfRange, "item", "there are too many items", format!("ask at most {MAX_ITEMS}"))
            }
            (true, ask, _) => (
                if ask.is_some() { Code::Clash } else { Code::Missing },
                "ask",
                "a questionnaire's questions are its items",
                "add one, as in `item.trusts = { ask = \"Do you trust Tom?\", yes = 1 }`".into(),
            ),
        };
        self.mistake(code, &path.key(key), message).in_key().help(help);
        Vec::new()
    }

    fn item(&mut self, path: &KeyPath, id: &Name, spec: &ItemSpec, hearings: &[Hearing<'_>]) -> Question {
        check_id(path, id, self.compiler.mistakes);
        let question = self.question(path, &spec.ask, hearings);
        let ItemSpec { knows, yes, no, lie, hearsay, words, ask: _ } = spec;
        let mut points = Vec::new();
        for (key, worth) in [("knows", knows), ("yes", yes), ("no", no), ("lie", lie), ("hearsay", hearsay)] {
            points.extend(worth.map(|worth| (Term::atom(key), worth.into())));
            if worth.is_some() && !question.is_polar && ["yes", "no"].contains(&key) {
                self.mistake(Code::Clash, &path.key(key), NOT_POLAR).in_key().help("use `knows` or `words`");
            }
        }
        for (phrase, worth) in words {
            points.push((Term::text(phrase.as_str()), (*worth).into()));
            if comparable(phrase).is_empty() {
                self.mistake(Code::WrongType, &path.key("words").key(phrase), "this has no words")
                    .in_key()
                    .help("write a word or a phrase that an answer may have");
            }
        }
        if points.is_empty() {
            self.mistake(Code::Missing, path, "no answer to this item earns points")
                .in_key()
                .help("give points for `yes`, `no`, `knows`, `lie`, `hearsay` or `words`");
        }
        Question { item: Some(id.clone()), points, ..question }
    }

    /// It need be understood in only one condition, since another may lack what it names.
    fn question(&mut self, path: &KeyPath, ask: &Option<String>, hearings: &[Hearing<'_>]) -> Question {
        let (at, words) = (path.key("ask"), clean(ask.as_deref().unwrap_or_default()));
        // After a mistake it counts as polar, so that no second one follows from that.
        let mut question = Question { item: None, words, is_polar: true, points: Vec::new() };
        if question.words.is_empty() {
            self.mistake(Code::Missing, &at, "there is no question")
                .help("add one, as in `ask = \"What happened?\"`");
            return question;
        } else if question.words.len() > MAX_LINE_BYTES {
            self.mistake(Code::OutOfRange, &at, "this question is too long")
                .help(format!("use at most {MAX_LINE_BYTES} bytes"));
            return question;
        }
        let mut misheard = None;
        for (hearing, condition) in hearings.iter().zip(self.conditions) {
            for who in &condition.cast {
                match hearing.read(who, &question.words) {
                    Ok(meaning) => {
                        question.is_polar = recollection::Interview::is_polar(&meaning);
                        return question;
                    }
                    Err(why) => misheard = misheard.or(Some(why)),
                }
            }
        }
        if let Some(why) = misheard {
            let mistake = self.mistake(Code::Wording, &at, why.to_string());
            match why {
                Misheard::Unnamed(noun) => mistake
                    .at_word(ask.as_deref().unwrap_or_default(), &noun)
                    .help("call it what the pack calls it"),
                _ => {
                    mistake.help("reword it; docs/author/answers.md has the questions that characters answer")
                }
            };
        }
        question
    }
}

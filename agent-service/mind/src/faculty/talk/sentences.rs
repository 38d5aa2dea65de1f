//! Chooses the reply to each intent.

use troupe_language::{Meaning, listed, spaced};
use troupe_logic::Term;

use super::life::{ASK_FAVOURITE, topic_of};
use super::naming::{ids, part, quoted};
use super::reply::{Replier, Reply};

/// The most sentences of one line that are answered.
const MOST_ANSWERED: usize = 3;

/// The set phrases that the stock also has responses for, each with the intent and the class of its reply.
const COURTESIES: [(&str, &str, &str); 10] = [
    ("greet", "greet", "greeting"),
    ("farewell", "farewell", "farewell"),
    ("thank", "acknowledge", "thanked"),
    ("apologise", "acknowledge", "forgiving"),
    ("sympathise", "thank", "comforted"),
    ("comfort", "thank", "comforted"),
    ("insult", "no", "offended"),
    ("ask_wellbeing", "tell_wellbeing", "wellbeing"),
    ("ask_name", "tell_my_name", "introduction"),
    ("ask_hint", "maybe", "no_idea"),
];

/// The same for the other set phrases whose reply depends on nothing but the mood.
const SET_PHRASES: [(&str, &str, &str); 10] = [
    ("hail", "acknowledge", "hailed"),
    ("praise", "thank", "praised"),
    ("yes", "acknowledge", "heard_yes"),
    ("no", "acknowledge", "heard_no"),
    ("maybe", "acknowledge", "heard_maybe"),
    ("acknowledge", "acknowledge", "acknowledged"),
    ("tell_wellbeing", "acknowledge", "glad_to_hear"),
    ("tell_trouble", "sympathise", "condolence"),
    ("ask_if_real", "yes", "real"),
    (Meaning::ASK, "maybe", "not_known"),
];

/// These need no reply of their own beside another sentence.
const FILLERS: [&str; 6] = ["hail", "yes", "no", "maybe", "acknowledge", Meaning::UNKNOWN];

pub(in crate::faculty) fn courtesy_classes() -> [&'static str; 10] {
    COURTESIES.map(|(.., class)| class)
}

impl Replier<'_, '_> {
    pub fn reply(&self) -> Reply {
        let Some((lead, others)) = self.line.sentences.split_last() else { return self.not_followed() };
        let mut others: Vec<&Meaning> = others
            .iter()
            .filter(|other| !FILLERS.contains(&other.intent.as_str()))
            .filter(|other| {
                other.intent != Meaning::MENTION
                    && (other.intent != lead.intent || other.content != lead.content)
            })
            .collect();
        others.truncate(MOST_ANSWERED - 1);
        let replies = others.into_iter().chain([lead]).map(|sentence| self.answer(sentence));
        replies.reduce(Reply::and).unwrap_or_else(|| self.not_followed())
    }

    pub fn answer(&self, sentence: &Meaning) -> Reply {
        let (intent, content) = (sentence.intent.as_str(), sentence.content.as_ref());
        if let Some(question) =
            content.filter(|_| intent != Meaning::TELL).and_then(|content| self.which(intent, content))
        {
            return question;
        }
        if let Some(reply) = self.of_occasion(sentence).or_else(|| self.circle(sentence)) {
            return reply;
        }
        let me = Term::from(self.cx.me);
        match (intent, content) {
            (ASK_FAVOURITE, None) => self.no_favourite(),
            (_, None) if let Some(topic) = topic_of(intent) => self.own_life(topic),
            ("ask_wellbeing", Some(other)) => self.how_is(other),
            ("ask_job", Some(other)) if let Some(role) = self.role(other) => role,
            (_, Some(other)) if topic_of(intent).is_some() => self.life_of(other),
            ("ask_about", Some(noun)) => self.about(noun, false),
            (Meaning::MENTION, Some(noun)) => self.mentioned(noun),
            ("ask_opinion", Some(noun)) => self.opinion(noun),
            ("ask_more", _) => self.more(),
            ("ask_topics", _) => self.topics(),
            ("ask_where", Some(noun)) => self.whereabouts(noun),
            ("ask_way", Some(noun)) => self.way_to(noun),
            ("ask_where_i_am", _) => self.here(),
            ("ask_exits", _) => self.exits(),
            ("ask_doing", _) => self.doing(content.unwrap_or(&me)),
            ("ask_plan", _) => self.intentions(content.unwrap_or(&me)),
            ("ask_happened", _) => self.happened(content, false),
            ("ask_alibi", Some(content)) => self.alibi(content),
            ("ask_company", Some(content)) => self.companions(content),
            ("ask_told", Some(teller)) => self.told_by(teller),
            ("ask_lies", _) => self.lies_of(content),
            ("ask_news", None) => self.news(),
            ("ask_news", Some(noun)) => {
                self.news_of(noun, false).unwrap_or_else(|| self.say("maybe", "nothing_heard"))
            }
            ("ask_when", _) => self.when(content),
            ("ask_scene", _) => self.scene(content),
            ("ask_source", None) => self.source(None).unwrap_or_else(|| self.how_known()),
            ("ask_source", _) => self.source(content).unwrap_or_else(|| self.say("maybe", "not_witnessed")),
            ("ask_habit", Some(content)) => self.habit(content),
            ("ask_acquaintance", _) => self.acquaintance(self.who),
            ("ask_standing", _) => self.regard(self.who),
            // The hint faculty answers in its place if the character has seen a puzzle solved.
            ("ask_method", _) => self.say("maybe", "method_unknown"),
            ("ask_why", Some(claim)) => self.why(claim, sentence.is_denied),
            ("ask_why", None) => self.why_so(),
            ("ask_who" | "ask_what", Some(claim)) => self.fill_gap(claim, sentence.is_denied),
            ("ask_first", Some(claim)) => self.earliest(claim),
            ("ask_whether", Some(claim)) => self.whether(claim, sentence.is_denied),
            ("ask_how", Some(claim)) => self.how(claim),
            (Meaning::TELL, _) => self.told(sentence),
            (Meaning::REQUEST | "request_follow" | "request_stay", _) => self.request(sentence),
            (Meaning::OFFER, Some(claim)) => self.offer(claim),
            ("offer_help", _) => match self.outlook.wants.first() {
                Some(want) => self.say("yes", "help_wanted").with("Words", want),
                None => self.say("no", "help_unneeded"),
            },
            ("ask_time", _) => self.general("time", "time_of_day", "time_unknown"),
            ("ask_weather", _) => self.general("weather", "weather_known", "weather_unknown"),
            ("ask_repeat", _) => match &self.exchange.said {
                Some(words) => self.tell("repeated", words),
                None => self.say("no", "nothing_said"),
            },
            ("tell_my_name", Some(Term::Text(name))) => {
                self.say("greet", "name_learned").with("Words", &quoted(name))
            }
            ("tell_my_name", _) => self.say("ask_name", "name_missed"),
            ("ask_my_name", _) => self.your_name(),
            (Meaning::UNKNOWN, _) => {
                let subject = sentence.about.first().filter(|id| *id != self.cx.me && *id != self.who);
                match subject.and_then(|subject| self.known(&subject.into(), true)) {
                    Some(fact) => self.say("ask_repeat", "half_followed").and(fact),
                    None => self.not_followed(),
                }
            }
            _ => match COURTESIES.iter().chain(&SET_PHRASES).find(|(known, ..)| *known == intent) {
                Some((_, intent, class)) => self.say(intent, class),
                // A pack's own intent, for which this character has no response.
                None if sentence.is_question() => self.not_known(),
                None => self.say("acknowledge", "noted"),
            },
        }
    }

    /// Asks which was meant, if the character cannot tell.
    fn which(&self, intent: &str, content: &Term) -> Option<Reply> {
        let open = part(content, &["either", "pronoun"])?;
        let names: Vec<String> = ids(open).iter().map(|id| self.name(id)).collect();
        Some(match open.args() {
            _ if !names.is_empty() => self.say("ask_which", "which").with("Words", &listed(&names, "or")),
            // "Is it far?" and "why is it so dark?" are about nothing in particular.
            [word]
                if *word == Term::atom("it") && content.parts().0 == "is" && intent != Meaning::REQUEST =>
            {
                return None;
            }
            [word] if *word == Term::atom("it") => self.say("ask_which", "which_thing"),
            _ => self.say("ask_which", "which_person"),
        })
    }

    /// States the general fact `name(Value)`, such as the time of day, if the world has one.
    fn general(&self, name: &str, class: &str, otherwise: &str) -> Reply {
        let fact = self.cx.facts().all(name, 1).first();
        let value = fact.map(|fact| match &fact.args()[0] {
            Term::Atom(word) | Term::Text(word) => spaced(word),
            other => other.to_string(),
        });
        match value {
            Some(value) => self.say(Meaning::TELL, class).with("Words", &value),
            None => self.say("maybe", otherwise),
        }
    }

    pub fn your_name(&self) -> Reply {
        let told = self.exchange.told.iter().find_map(|told| told.content.as_ref()?.as_text());
        let reply = match told {
            Some(name) => self.say(Meaning::TELL, "name_told").with("Words", &quoted(name)),
            None => self.say(Meaning::TELL, "name_known").with("Words", &self.cx.beliefs.called(self.who)),
        };
        reply.about(self.who)
    }

    /// Goes on about the topic.
    fn more(&self) -> Reply {
        let topic = self.line.follows.as_ref();
        let life = topic.filter(|topic| topic.content.is_none()).and_then(|topic| topic_of(&topic.intent));
        match (life, topic.map(|topic| (topic.intent.as_str(), &topic.content))) {
            (Some(life), _) => self.life_topic(life, true).unwrap_or_else(|| self.say("no", "no_more")),
            (_, Some(("ask_about" | "ask_opinion" | Meaning::MENTION, Some(noun)))) => self.about(noun, true),
            (_, Some(("ask_happened", content))) => self.happened(content.as_ref(), true),
            (_, Some(("ask_news", None))) => self.news(),
            (_, Some(("ask_news", Some(noun)))) => {
                self.news_of(noun, true).unwrap_or_else(|| self.say("no", "no_more"))
            }
            (_, Some(("ask_wellbeing", None))) => self.why_so(),
            (_, Some(("ask_doing", _))) => self.intentions(&self.cx.me.into()),
            (_, Some((_, Some(content)))) if let Some(noun) = part(content, &["unknown", "of"]) => {
                self.about(noun, true)
            }
            _ if let Some(subject) = self.exchange.subjects.first() => self.about(&subject.into(), true),
            (_, None) => self.topics(),
            _ => self.say("no", "no_more"),
        }
    }

    /// How it knows its last answer, where that told of no episode.
    fn how_known(&self) -> Reply {
        match self.line.follows.as_ref().map(|topic| (topic.intent.as_str(), &topic.content)) {
            Some(("ask_about" | Meaning::MENTION, _)) => self.say(Meaning::TELL, "always_known"),
            Some(("ask_where" | "ask_way", Some(noun))) => self.grounds(noun),
            None => self.say("ask_which", "which_thing"),
            _ => self.say(Meaning::TELL, "as_far_as_known"),
        }
    }

    /// Gives the grounds for its last answer.
    fn why_so(&self) -> Reply {
        let Some(topic) = &self.line.follows else {
            return self.motive_of_stated().unwrap_or_else(|| self.why_feeling(None));
        };
        let is_me = |term: &Term| term.as_atom() == Some(self.cx.me);
        match (topic.intent.as_str(), &topic.content) {
            ("ask_wellbeing" | "greet" | "insult", None) => self.why_feeling(None),
            ("ask_doing" | "ask_plan", who) if who.as_ref().is_none_or(is_me) => self.purpose(),
            (Meaning::REQUEST | "request_follow" | "request_stay", _) => self.why_request(topic),
            ("ask_where" | "ask_way", Some(noun)) => self.grounds(noun),
            ("ask_opinion", Some(Term::Atom(id))) if self.cx.is_a(id, "person") => self.grounds_for(id),
            ("ask_standing" | "apologise", _) => self.grounds_for(self.who),
            ("ask_whether", Some(claim))
                if let ("likes" | "trusts", [subject, Term::Atom(id)]) = claim.parts()
                    && is_me(subject)
                    && self.cx.is_a(id, "person") =>
            {
                self.grounds_for(id)
            }
            ("ask_whether", Some(claim)) if claim.parts().0 == "is" && is_me(&claim.args()[0]) => {
                self.why(claim, false)
            }
            ("ask_why", Some(claim)) if claim.parts().0 == "is" && is_me(&claim.args()[0]) => self.purpose(),
            (intent, None) if let Some(life) = topic_of(intent) => match self.life_topic(life, true) {
                Some(more) if self.has_more_of(life) => more,
                _ => self.say(Meaning::TELL, "just_so"),
            },
            _ => self.motive_of_stated().unwrap_or_else(|| self.say("maybe", "reason_unknown")),
        }
    }
}

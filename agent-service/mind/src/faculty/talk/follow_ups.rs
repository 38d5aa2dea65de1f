//! Keeps the thread of a talk: what a pronoun stands for, and what "and Bo?" or a bare name completes.

use troupe_language::{Meaning, Pronoun, is_function_word, plain_words};
use troupe_logic::Term;
use troupe_model::{Event, Id};

use super::keys::{TalkKeys, is_same_noun};
use super::life::ASK_FAVOURITE;
use super::naming::{ids, is_gap, knows_of, part, pronoun_of};
use super::past::{Period, during};
use crate::cycle::{Context, cached};
use crate::faculty::Upshot;
use crate::memory::Exchange;
use crate::memory::exchanges::HeardLine;

/// The intents that leave the topic as it was.
const ASIDES: [&str; 12] = [
    "ask_why",
    "ask_when",
    "ask_scene",
    "ask_source",
    "ask_more",
    "ask_repeat",
    "acknowledge",
    "thank",
    "yes",
    "no",
    "maybe",
    "sympathise",
];

/// The words that open a question which has no question mark.
const OPENERS: [&str; 11] =
    ["who", "what", "what's", "where", "when", "why", "how", "is", "are", "was", "does"];

/// After "favourite", these name no kind of thing.
const VAGUE_NOUNS: [&str; 5] = ["thing", "things", "kind", "sort", "type"];

/// What a speaker is asked in return for each of these, by "and you?".
const RETURNED: [(&str, &str); 4] = [
    ("tell_wellbeing", "ask_wellbeing"),
    ("tell_my_name", "ask_name"),
    ("ask_my_name", "ask_name"),
    (Meaning::TELL, "ask_whether"),
];

/// The talk with `who`, once the character has heard `meaning` from them.
pub(super) fn hear(cx: &Context<'_>, who: &Id, event: &Event, meaning: &Meaning) -> Exchange {
    let mut exchange = cx.exchanges.resumed(who, cx.now);
    exchange.spoke = cx.now;
    let follows = exchange.topic.clone();
    let mut sentences = Vec::new();
    // The sentence that leads is usually the last that was said, and is answered last.
    for said in meaning.also.iter().chain([meaning]) {
        let sentence = Meaning { to: None, also: Vec::new(), ..said.clone() };
        let sentence = completed(cx, who, &exchange, sentence);
        let words = event.words().filter(|_| meaning.also.is_empty());
        let sentence = words.and_then(|words| narrowed(cx, &sentence, words)).unwrap_or(sentence);
        let sentence = words.and_then(|words| redated(&exchange, words)).unwrap_or(sentence);
        let content =
            sentence.content.as_ref().map(|content| resolved(cx, who, &exchange, &sentence, content));
        // A question about the listener's own life has no content.
        let is_personal =
            super::life::topic_of(&sentence.intent).is_some() || sentence.intent == "ask_wellbeing";
        let content = content.filter(|content| !is_personal || content.as_atom() != Some(cx.me));
        let sentence = Meaning { content, ..sentence };

        let mut subjects = sentence.content.as_ref().map_or_else(|| sentence.about.clone(), ids);
        subjects.retain(|id| id != who && id != cx.me);
        exchange.mention(&subjects);
        if is_about_speaker(who, &sentence) {
            exchange.learn(sentence.clone());
        }
        let is_unread = sentence.intent == Meaning::UNKNOWN;
        if !is_unread && (sentence.content.is_some() || !ASIDES.contains(&sentence.intent.as_str())) {
            exchange.topic = Some(sentence.clone());
            exchange.stated.clear();
        }
        sentences.push(sentence);
    }
    exchange.hear(HeardLine { seq: event.seq, sentences, follows });
    exchange
}

/// Notes the character's own words, for everybody here who has been talking to it. A player may also ask about
/// news that she has only overheard.
pub(super) fn speak(cx: &Context<'_>, event: &Event) -> Vec<Upshot> {
    let Some(words) = event.words().filter(|_| !event.behaviour.iter().any(|class| class == "repeated"))
    else {
        return Vec::new();
    };
    let is_news = event.meaning.iter().any(|meaning| meaning.sentences().any(|one| one.report.is_some()));
    let talkers = cx.exchanges.iter().map(|(who, _)| who).filter(|who| cx.beliefs.in_view().contains(*who));
    let players = cached::nearby(cx).players.iter().filter(|who| is_news && cx.exchanges.with(who).is_none());
    let changed = talkers.chain(players).map(|who| {
        let mut exchange = Exchange { said: Some(words.clone()), ..cx.exchanges.resumed(who, cx.now) };
        if let Some(meaning) = event.meaning.as_ref().filter(|_| is_news) {
            let claims = meaning.sentences().filter_map(|one| Some((one.content.clone()?, one.is_denied)));
            (exchange.stated, exchange.spoke) = (claims.collect(), cx.now);
        }
        if let Some(meaning) = event.meaning.as_ref().filter(|_| event.answers.is_some() || is_news) {
            let others = meaning.about.iter().filter(|id| *id != who && *id != cx.me);
            exchange.mention(&Vec::from_iter(others.cloned()));
        }
        Upshot::Exchanges(who.clone(), Box::new(exchange))
    });
    changed.collect()
}

fn is_about_speaker(who: &Id, sentence: &Meaning) -> bool {
    match (sentence.intent.as_str(), sentence.content.as_ref().map(Term::parts)) {
        ("tell_my_name", Some(_)) => true,
        (Meaning::TELL, Some(("likes" | "has" | "wants" | "is", [subject, object]))) => {
            subject.as_atom() == Some(who) && !is_gap(object)
        }
        _ => false,
    }
}

/// `sentence` in full, if it is only a part that completes the topic.
fn completed(cx: &Context<'_>, who: &Id, exchange: &Exchange, sentence: Meaning) -> Meaning {
    let about = |noun: &Term| Meaning::new("ask_about", Some(noun.clone()));
    let topic = exchange.topic.as_ref();
    let open = topic.and_then(|topic| Some((topic, part(topic.content.as_ref()?, &["either", "pronoun"])?)));
    let replacing = |topic: &Meaning, old: &Term, new: &Term| Meaning {
        content: topic
            .content
            .as_ref()
            .map(|content| content.replaced(&|part| (part == old).then(|| new.clone()))),
        ..topic.clone()
    };
    match (sentence.intent.as_str(), &sentence.content, topic) {
        (Meaning::MENTION | "ask_also", Some(noun), _) if let Some((topic, old)) = open => {
            // "The brass one" may name other things too, but only those that were offered count.
            let (options, named) = (ids(old), ids(noun));
            match Vec::from_iter(named.iter().filter(|id| options.contains(id)))[..] {
                [only] => replacing(topic, old, &only.into()),
                _ => replacing(topic, old, noun),
            }
        }
        ("ask_also", Some(noun), Some(topic)) => {
            let returned = RETURNED.iter().find(|(told, _)| topic.intent == *told);
            let is_me = noun.as_atom() == Some(cx.me) || noun.args() == [Term::atom("you")];
            match (returned, &topic.content) {
                (Some(("tell", asked)), Some(_)) if is_me => Meaning {
                    intent: (*asked).into(),
                    is_denied: false,
                    ..replacing(topic, &who.into(), noun)
                },
                (Some((_, asked)), _) if is_me => Meaning::new(*asked, None),
                _ if !topic.is_question() && topic.intent != Meaning::REQUEST => about(noun),
                (_, None)
                    if super::life::topic_of(&topic.intent).is_some() || topic.intent == "ask_wellbeing" =>
                {
                    Meaning::new(&topic.intent, Some(noun.clone()))
                }
                (_, Some(content)) if let Some(old) = counterpart(cx, content, noun) => {
                    replacing(topic, &old, noun)
                }
                _ => about(noun),
            }
        }
        ("ask_also", Some(noun), None) => about(noun),
        _ => sentence,
    }
}

/// What has happened, asked again of another time: "and this morning?"
fn redated(exchange: &Exchange, words: &str) -> Option<Meaning> {
    let topic = exchange.topic.as_ref().filter(|topic| topic.intent == "ask_happened")?;
    let said = plain_words(words);
    let time = &said[said.iter().rposition(|word| word == "and" || word == "about")? + 1..];
    let is_time = |word: &String| ["this", "last"].contains(&word.as_str()) || Period::named(word).is_some();
    // A name may come first, but no other question.
    (said.len() - time.len() <= 3 && time.iter().all(is_time)).then(|| Period::named(&time.join(" ")))??;
    let whom = during(topic.content.as_ref()).0.cloned().unwrap_or(Term::var("_"));
    Some(Meaning::new(&topic.intent, Some(Term::new("during", [whom, Term::text(time.join(" "))]))))
}

/// The subject that `words` are really about, where their intent is broader or unknown: "do you have a sister?" may have a
/// topic of its own, and so may "how old is your sister?".
fn narrowed(cx: &Context<'_>, sentence: &Meaning, words: &str) -> Option<Meaning> {
    let said = plain_words(words);
    let own = |word: &String| {
        Meaning::new("ask_about", Some(Term::new("of", [cx.me.into(), Term::text(word.as_str())])))
    };
    let keys = cx.persona.keys::<TalkKeys>();
    let mut keywords = said.iter().rev().filter(|word| !is_function_word(word));
    let is_question =
        words.contains('?') || said.first().is_some_and(|word| OPENERS.contains(&word.as_str()));
    match (sentence.intent.as_str(), &sentence.content) {
        ("ask_family" | "ask_pets", None) => {
            let is_topic = |word: &&String| keys.life.keys().any(|topic| is_same_noun(word, topic));
            let last = keywords.clone().next().filter(|word| keys.lines_with(word).next().is_some());
            keywords.find(is_topic).or(last).map(own)
        }
        ("ask_likes", None) => {
            let after = said.iter().skip_while(|word| !word.starts_with("favo")).skip(1);
            let mut kind =
                after.filter(|word| !is_function_word(word) && !VAGUE_NOUNS.contains(&word.as_str()));
            let likes = keys.life.get("likes").into_iter().flat_map(|topic| &topic.lines);
            let is_liked =
                |word: &String| likes.clone().flat_map(|line| &line.words).any(|own| is_same_noun(own, word));
            kind.clone().find(|word| keys.topic_named(word).is_some()).map(own).or_else(|| {
                kind.next().filter(|word| !is_liked(word)).map(|_| Meaning::new(ASK_FAVOURITE, None))
            })
        }
        (Meaning::UNKNOWN, _) if is_question => {
            said.windows(2).find(|pair| pair[0] == "your" && keys.has_own(&pair[1])).map(|pair| own(&pair[1]))
        }
        _ => None,
    }
}

/// The noun in `content` that `new` takes the place of: a person for a person, and else a thing.
fn counterpart(cx: &Context<'_>, content: &Term, new: &Term) -> Option<Term> {
    if matches!(content, Term::Atom(_)) || ["unknown", "of"].contains(&content.parts().0) {
        return Some(content.clone());
    }
    let is_person = new.as_atom().is_some_and(|id| cx.is_a(id, "person"));
    let mut nouns = ids(content);
    nouns.sort_by_key(|id| (cx.is_a(id, "person") != is_person, id == cx.me));
    let words = part(content, &["unknown", "of"]).filter(|_| !is_person).cloned();
    words.or_else(|| nouns.first().map(Term::from))
}

/// `content`, with each pronoun and each choice of things settled where the character can tell which is meant.
fn resolved(cx: &Context<'_>, who: &Id, exchange: &Exchange, sentence: &Meaning, content: &Term) -> Term {
    let is_mine = |owner: &Term, words: &str| {
        let fits = matches!(owner.parts(), ("pronoun", [Term::Atom(word)]) if pronoun_of(cx, cx.me) == Some(Pronoun::of(word)));
        fits && cx.persona.keys::<TalkKeys>().topic_named(words).is_some()
    };
    let earlier = exchange.topic.as_ref().and_then(|topic| topic.content.as_ref());
    let own = earlier.filter(|noun| noun.parts().0 == "of" && noun.args()[0].as_atom() == Some(cx.me));
    content.replaced(&|noun| match noun.parts() {
        // `ask bo about his sister`
        ("of", [owner, words @ Term::Text(text)]) if is_mine(owner, text) => {
            Some(Term::new("of", [cx.me.into(), words.clone()]))
        }
        // "What is her name?" goes on about that sister.
        ("of", [owner, _]) if own.is_some() && owner.parts().0 == "pronoun" => own.cloned(),
        ("pronoun", [word]) if own.is_some() && *word != Term::atom("you") && sentence.is_question() => {
            own.cloned()
        }
        ("pronoun", [Term::Atom(word)]) => antecedent(cx, who, exchange, word).map(Term::from),
        // The world has no word for somebody whom the character knew before this story.
        ("unknown", [Term::Text(words)]) => cx.persona.past.named(words).map(Term::from),
        ("either", [options]) => Some(chosen(cx, exchange, sentence, ids(options))),
        _ => None,
    })
}

fn antecedent<'a>(cx: &Context<'a>, who: &Id, exchange: &'a Exchange, word: &str) -> Option<&'a Id> {
    let is_meant = |id: &&Id| match word {
        // It cannot tell which pronoun suits something that it has never seen.
        _ if cx.facts().value("called", id).is_none() => exchange.subjects.first() == Some(*id),
        "it" => !cx.is_a(id, "person") || pronoun_of(cx, id) == Some(Pronoun::It),
        "they" => true,
        _ => pronoun_of(cx, id) == Some(Pronoun::of(word)),
    };
    let present: Vec<&Id> = cx.company().filter(|id| *id != who).filter(is_meant).collect();
    match word {
        "you" => Some(cx.me),
        _ => exchange
            .subjects
            .iter()
            .find(is_meant)
            .or(present.first().copied().filter(|_| present.len() == 1)),
    }
}

/// The one of `options` that is meant, or `either` of those that may be.
fn chosen(cx: &Context<'_>, exchange: &Exchange, sentence: &Meaning, mut options: Vec<Id>) -> Term {
    let mut prefer = |is_likelier: &dyn Fn(&Id) -> bool| {
        if options.iter().any(is_likelier) {
            options.retain(is_likelier);
        }
    };
    prefer(&|id| knows_of(cx, id));
    if sentence.intent == Meaning::REQUEST {
        prefer(&|id| cx.believes("in", [id, cx.me]));
        prefer(&|id| {
            cx.beliefs.in_view().contains(id)
                && cx.beliefs.holders(id).all(|holder| !cx.is_a(holder, "person"))
        });
    }
    prefer(&|id| {
        exchange.subjects.first() == Some(id)
            && exchange.topic.iter().all(|topic| {
                topic.content.as_ref().is_none_or(|content| part(content, &["either"]).is_none())
            })
    });
    // It makes no difference which of several alike is meant.
    options.dedup_by_key(|id| cx.facts().value("called", id));
    match &options[..] {
        [only] => only.into(),
        _ => Term::new("either", [Term::list(options.iter().map(Term::from))]),
    }
}

//! Splits a line into sentences and clauses of plain words, with its contractions spelt out.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::framing::{Core, after_apology};
use super::pattern::{capture, capture_any};
use super::vocabulary::{
    NEGATORS, QUESTION_WORDS, SUBJECTS, is_auxiliary, is_function_word, is_in, opens_question,
};
use crate::{mentions, plain_words};

/// Irregular contractions, those that are typed with no apostrophe, and common abbreviations.
const SHORT_FORMS: &str = "can't=can not,cant=can not,cannot=can not,won't=will not,wont=will not,shan't=shall not,\
    ain't=is not,aint=is not,let's=let us,lets=let us,dont=do not,doesnt=does not,didnt=did not,isnt=is not,\
    arent=are not,wasnt=was not,werent=were not,havent=have not,hasnt=has not,couldnt=could not,\
    wouldnt=would not,shouldnt=should not,im=i am,ive=i have,youre=you are,youve=you have,theyre=they are,\
    hes=he is,shes=she is,its=it is,thats=that is,theres=there is,whats=what is,wheres=where is,whos=who is,\
    hows=how is,whens=when is,wanna=want to,gonna=going to,gotta=have to,gimme=give me,lemme=let me,\
    dunno=do not know,idk=i do not know,whatcha=what are you,whaddya=what do you,d'you=do you,y'all=you,\
    u=you,ya=you,ye=you,r=are,ur=your,yer=your,pls=please,plz=please,thx=thanks,ty=thanks,thanx=thanks,\
    thankyou=thank you,wat=what,wht=what,wut=what,hw=how,abt=about,cya=see you,okay=ok,alright=all right,\
    goodnight=good night,favorite=favourite,color=colour,apologize=apologise,cos=because,cuz=because";

const ENDINGS: [(&str, &str); 6] =
    [("n't", "not"), ("'re", "are"), ("'m", "am"), ("'ll", "will"), ("'ve", "have"), ("'d", "would")];

/// After these, `'s` is always a verb.
const NEVER_OWNERS: &str = "it|he|she|that|there|here|everything|everyone";

const RETRACTIONS: &[&str] = &[
    "actually? no wait",
    "wait|actually no",
    "actually|no? never mind",
    "actually|no? forget|scratch it|that",
    "actually|no? do not",
    "i have? changed my mind",
];

/// What is left of something that was taken back.
const RETRACTED: [&str; 2] = ["never", "mind"];

/// The most words between "you" and a name that the listener is called.
const MOST_ADJECTIVES: usize = 2;

/// A full stop after one of these does not end a sentence.
const TITLES: &str = "mr|mrs|ms|dr|st";

#[derive(Debug, Clone, Default)]
pub(super) struct Sentence {
    /// The runs of words between commas.
    pub parts: Vec<Vec<String>>,
    pub has_question_mark: bool,
}

impl Sentence {
    /// The index of its last part that takes back what was said before.
    pub fn retraction(&self) -> Option<usize> {
        self.parts.iter().rposition(|part| capture_any(RETRACTIONS, part).is_some())
    }
}

pub(super) fn sentences(line: &str) -> Vec<Sentence> {
    let mut all = vec![Sentence::default()];
    let mut is_continued = false;
    for piece in line.split_inclusive(['.', '!', '?', ';', '…', ',', ':', '—']) {
        let words: Vec<String> =
            plain_words(&piece.replace('—', " ")).iter().flat_map(|word| spelt_out(word)).collect();
        let is_title = piece.ends_with('.') && words.last().is_some_and(|word| is_in(TITLES, word));
        let Some(sentence) = all.last_mut() else { break };
        match sentence.parts.last_mut() {
            Some(part) if is_continued => part.extend(words),
            _ if words.is_empty() => {}
            _ => sentence.parts.push(words),
        }
        is_continued = is_title;
        sentence.has_question_mark = piece.ends_with('?');
        if !is_title && !piece.ends_with([',', ':', '—']) {
            all.push(Sentence::default());
        }
    }
    all.retain(|sentence| !sentence.parts.is_empty());
    all
}

/// The sentences of `line` that still stand. "No wait" and the like take back all that came before.
pub(super) fn standing(line: &str) -> Vec<Sentence> {
    let mut all = sentences(line);
    if let Some(at) = all.iter().rposition(|sentence| sentence.retraction().is_some()) {
        all.drain(..at);
        let last = all[0].retraction().unwrap_or(0);
        if at > 0 || last > 0 {
            all[0].parts.splice(..=last, [RETRACTED.map(String::from).to_vec()]);
        }
    }
    all
}

fn spelt_out(word: &str) -> Vec<String> {
    static LONG_FORMS: LazyLock<BTreeMap<&str, &str>> =
        LazyLock::new(|| SHORT_FORMS.split(',').filter_map(|pair| pair.split_once('=')).collect());
    if let Some(long) = LONG_FORMS.get(word) {
        return long.split(' ').map(String::from).collect();
    }
    let regular = ENDINGS.iter().find_map(|(ending, long)| Some((word.strip_suffix(ending)?, *long)));
    let with_s = || {
        let stem = word.strip_suffix("'s")?;
        Some((stem, if is_in(NEVER_OWNERS, stem) || is_in(QUESTION_WORDS, stem) { "is" } else { "'s" }))
    };
    match regular.or_else(with_s) {
        Some((stem, long)) => vec![stem.into(), long.into()],
        None => vec![word.into()],
    }
}

/// Splits a run of words where a new clause begins: at "but", and at an "and" before a subject or a question.
pub(super) fn clauses(words: &[String]) -> Vec<&[String]> {
    let begins_clause = |at: &usize| match &words[*at..] {
        [joint, ..] if joint == "but" => true,
        [joint, next, ..] if is_in("and|so", joint) => {
            is_in(SUBJECTS, next) || opens_question(&words[at + 1..])
        }
        _ => false,
    };
    let starts: Vec<usize> =
        [0].into_iter().chain((1..words.len()).filter(begins_clause)).chain([words.len()]).collect();
    starts.windows(2).map(|ends| &words[ends[0]..ends[1]]).collect()
}

/// Whether a clause has an odd number of negations. A "no" that answers, as in "no I want it", is not one.
pub(super) fn is_negative(words: &[String]) -> bool {
    let answers = |at: usize| {
        words[at] == "no"
            && words.get(at + 1).is_none_or(|next| {
                is_in(SUBJECTS, next) || is_auxiliary(next) || is_in("no|not|that|it|this", next)
            })
    };
    (0..words.len()).filter(|at| is_in(NEGATORS, &words[*at]) && !answers(*at)).count() % 2 == 1
}

/// Whether `line` has any of `phrases`, in a clause that does not deny it. "I don't want bread" does not say
/// "want bread". A question denies nothing, and neither does a negation that the phrase has itself.
///
/// Each phrase is [`plain_words`] joined by spaces.
pub fn says<'a>(line: &str, phrases: impl IntoIterator<Item = &'a str>) -> bool {
    let words = plain_words(line);
    phrases.into_iter().filter(|phrase| mentions(&words, phrase)).any(|phrase| {
        let phrase: Vec<String> = phrase.split(' ').flat_map(spelt_out).collect();
        let has_phrase = |words: &[String]| words.windows(phrase.len()).any(|run| run == phrase);
        let mut parts: Vec<Vec<String>> =
            standing(line).into_iter().flat_map(|sentence| sentence.parts).collect();
        if phrase.last().is_some_and(|last| last == "afraid") {
            parts = without_apologies(&parts);
        }
        let mut holding =
            parts.iter().flat_map(|part| clauses(part)).filter(|clause| has_phrase(clause)).peekable();
        match holding.peek() {
            // The phrase spans a comma, or was taken back.
            None => has_phrase(&parts.concat()),
            Some(_) => {
                holding.any(|clause| opens_question(clause) || is_negative(clause) == is_negative(&phrase))
            }
        }
    })
}

/// `parts` without each "I'm afraid" that tells of no fear: "I'm afraid so", and "I must go, I'm afraid".
fn without_apologies(parts: &[Vec<String>]) -> Vec<Vec<String>> {
    let kept = |(at, part): (usize, &Vec<String>)| {
        let core = Core::of(part, false).words;
        let is_afterthought = at > 0 && parts[at - 1].len() > 2 && capture("i am afraid", &core).is_some();
        let start = (0..part.len()).find_map(|start| Some((start, after_apology(&part[start..])?)));
        match start {
            _ if is_afterthought || capture("i am afraid so|not", &core).is_some() => None,
            Some((start, rest)) => Some([&part[..start], rest].concat()),
            None => Some(part.clone()),
        }
    };
    parts.iter().enumerate().filter_map(kept).collect()
}

/// Whether `line` calls its listener `name`: "you old fool" does, and "some fool has left it open" does not.
pub fn calls_listener(line: &str, name: &str) -> bool {
    let parts = standing(line).into_iter().flat_map(|sentence| sentence.parts);
    parts.map(|part| Core::of(&part, false).words).any(|words| {
        let Some(at) = words.iter().position(|word| word == name) else { return false };
        let (before, after) = (&words[..at], &words[at + 1..]);
        let is_describing = |word: &&String| !is_function_word(word);
        let adjectives = before.iter().rev().take(MOST_ADJECTIVES).take_while(is_describing).count();
        let opening = &before[..at - adjectives];
        capture("* you are? such|so? a|an?", opening).is_some()
            || (capture("what? a|an?", before).is_some() && capture("you? are?", after).is_some())
    })
}

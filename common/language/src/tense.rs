//! The past and continuous forms of verbs, and the way back from any form to the plain one.

use crate::inflection::has_added_s;

/// Each irregular verb's plain form, past tense and participle.
const IRREGULAR: &str = "be was been,bear bore borne,beat beat beaten,become became become,begin began begun,\
    bend bent bent,bind bound bound,bite bit bitten,blow blew blown,break broke broken,bring brought brought,\
    build built built,buy bought bought,cast cast cast,catch caught caught,choose chose chosen,come came come,\
    creep crept crept,cut cut cut,deal dealt dealt,dig dug dug,do did done,draw drew drawn,drink drank drunk,\
    drive drove driven,eat ate eaten,fall fell fallen,feed fed fed,feel felt felt,fight fought fought,\
    find found found,fling flung flung,fly flew flown,forget forgot forgotten,forgive forgave forgiven,\
    freeze froze frozen,get got got,give gave given,go went gone,grind ground ground,grow grew grown,\
    hang hung hung,have had had,hear heard heard,hide hid hidden,hit hit hit,hold held held,hurt hurt hurt,\
    keep kept kept,kneel knelt knelt,know knew known,lay laid laid,lead led led,leave left left,lend lent lent,\
    let let let,light lit lit,lose lost lost,make made made,mean meant meant,meet met met,pay paid paid,\
    put put put,quit quit quit,read read read,ride rode ridden,ring rang rung,rise rose risen,run ran run,\
    say said said,see saw seen,seek sought sought,sell sold sold,send sent sent,set set set,sew sewed sewn,\
    shake shook shaken,shine shone shone,shoot shot shot,show showed shown,shut shut shut,sing sang sung,\
    sink sank sunk,sit sat sat,sleep slept slept,slide slid slid,speak spoke spoken,spend spent spent,\
    spin spun spun,split split split,spread spread spread,stand stood stood,steal stole stolen,\
    stick stuck stuck,stride strode stridden,strike struck struck,swear swore sworn,sweep swept swept,\
    swim swam swum,swing swung swung,take took taken,teach taught taught,tear tore torn,tell told told,\
    think thought thought,throw threw thrown,understand understood understood,wake woke woken,wear wore worn,\
    weave wove woven,weep wept wept,win won won,wind wound wound,wring wrung wrung,write wrote written";

/// Longer verbs whose last syllable is stressed, so that they double their last letter as short ones do.
const STRESSED_LAST: [&str; 9] =
    ["admit", "begin", "commit", "control", "forget", "permit", "prefer", "refer", "regret"];

/// How a verb is inflected.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum VerbForm {
    Plain,
    ThirdPerson,
    /// The past tense or the participle.
    Past,
    Continuous,
}

fn irregulars() -> &'static [[&'static str; 3]] {
    static TABLE: std::sync::LazyLock<Vec<[&str; 3]>> = std::sync::LazyLock::new(|| {
        IRREGULAR.split(',').filter_map(|row| row.split(' ').collect::<Vec<_>>().try_into().ok()).collect()
    });
    &TABLE
}

/// "Took" for "take".
pub fn past(plain: &str) -> String {
    irregulars().iter().find(|row| row[0] == plain).map_or_else(|| with_ed(plain), |row| row[1].into())
}

/// "Taken" for "take".
pub fn participle(plain: &str) -> String {
    irregulars().iter().find(|row| row[0] == plain).map_or_else(|| with_ed(plain), |row| row[2].into())
}

/// "Taking" for "take".
pub fn continuous(plain: &str) -> String {
    match plain.strip_suffix('e') {
        Some(start) if let Some(start) = start.strip_suffix('i') => format!("{start}ying"),
        Some(start) if start.len() > 1 && !start.ends_with(['e', 'o', 'y']) => format!("{start}ing"),
        _ => doubled(plain) + "ing",
    }
}

/// "Taking the key" for "take the key".
pub fn continuous_phrase(phrase: &str) -> String {
    let (verb, rest) = phrase.split_at(phrase.find(' ').unwrap_or(phrase.len()));
    continuous(verb) + rest
}

fn with_ed(plain: &str) -> String {
    match plain.strip_suffix('y') {
        Some(start) if !start.ends_with(is_vowel) => format!("{start}ied"),
        _ if plain.ends_with('e') => format!("{plain}d"),
        _ => doubled(plain) + "ed",
    }
}

/// `plain` with its last letter twice, if an ending asks for that: "stopp", but "open".
fn doubled(plain: &str) -> String {
    let is_short = plain.replace("qu", "q").matches(is_vowel).count() == 1 || STRESSED_LAST.contains(&plain);
    match plain.chars().rev().collect::<Vec<_>>()[..] {
        [last, vowel, ..] if is_short && is_vowel(vowel) && !is_vowel(last) && !"wxy".contains(last) => {
            format!("{plain}{last}")
        }
        _ => plain.into(),
    }
}

fn is_vowel(letter: char) -> bool {
    "aeiou".contains(letter)
}

/// The plain form of `word`, if it is a form of a verb that `is_verb`.
pub(crate) fn plain_form(word: &str, is_verb: impl Fn(&str) -> bool) -> Option<(String, VerbForm)> {
    let mut guesses = vec![(word.to_string(), VerbForm::Plain)];
    guesses.extend(
        irregulars().iter().filter(|row| row[1..].contains(&word)).map(|row| (row[0].into(), VerbForm::Past)),
    );
    let endings = [
        ("s", VerbForm::ThirdPerson),
        ("es", VerbForm::ThirdPerson),
        ("ed", VerbForm::Past),
        ("ing", VerbForm::Continuous),
    ];
    for (ending, form) in endings {
        let Some(start) = word.strip_suffix(ending) else { continue };
        let with_y = start.strip_suffix('i').map(|start| format!("{start}y"));
        let starts =
            [Some(format!("{start}e")), Some(start.into()), undoubled(start).map(String::from), with_y];
        guesses.extend(starts.into_iter().flatten().map(|plain| (plain, form)));
    }
    guesses.into_iter().find(|(plain, _)| is_verb(plain))
}

fn undoubled(start: &str) -> Option<&str> {
    let last = start.chars().next_back()?;
    start.strip_suffix(last).filter(|rest| rest.ends_with(last))
}

/// What all the forms of a noun or a verb have in common. It need not be a word.
pub(crate) fn stem(word: &str) -> String {
    let plain = match word {
        "is" | "are" | "am" | "been" | "being" => "be",
        "were" => "was",
        "does" => "do",
        "has" | "had" => "have",
        "an" => "a",
        "this" | "that" | "these" | "those" => "it",
        _ if crate::speech::is_function_word(word) || word.len() <= 3 => word,
        _ => return open_stem(word),
    };
    plain.into()
}

fn open_stem(word: &str) -> String {
    let word = irregulars().iter().find(|row| row[1..].contains(&word)).map_or(word, |row| row[0]);
    let word = if has_added_s(word) { &word[..word.len() - 1] } else { word };
    let start = ["ing", "ed"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending))
        .filter(|start| start.len() > 2 || *start == "go");
    let word = start
        .map_or(word, |start| undoubled(start).filter(|_| !start.ends_with(['l', 's'])).unwrap_or(start));
    let word = word.strip_suffix('e').filter(|start| start.len() > 3).unwrap_or(word);
    word.strip_suffix('y')
        .filter(|start| start.len() > 2)
        .map_or_else(|| word.into(), |start| format!("{start}i"))
}

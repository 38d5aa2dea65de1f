//! Works out what an event leaves in memory: how much an act matters, and how far a statement is believed.
//!
//! Nothing here reads the mood, which thinking can change. So a mind that is reloaded remembers the same.

use troupe_language::{Meaning, Noun, capitalised, indefinite, is_article, mentions, plain_words, spaced};
use troupe_logic::{Name, Term};
use troupe_model::{Event, Id, Mood, MoodPurpose, Tick};

use crate::cycle::wording::ground;
use crate::cycle::{Context, navigation};
use crate::memory::episodes::{BELIEVED, CERTAIN, Episode, MAX_SHARED, NOBODY, Source, did};
use crate::memory::occasions::PLANNED;

/// The importance of somebody's passing by or small courtesy, and of any other act, before its feelings count.
const TRIFLE: i32 = 2;
pub(crate) const DEED: i32 = 10;
/// What is added for being a player's act, and for involving the character.
const OF_A_PLAYER: i32 = 25;
const OF_CONCERN: i32 = 8;
/// The least importance of an act of the class `newsworthy`, and of one that is `shameful`, `secret` or thwarts a goal.
const NEWSWORTHY: i32 = 45;
const GRAVE: i32 = 65;
/// The importance of what a player states, and of what she says of her own likes and belongings.
const STATED: u8 = 40;
const CONFIDED: u8 = 25;

/// The merit of an act that is shameful or thwarts a goal, and of words that a bystander hears.
const WRONG: i32 = -50;
const RUDE: i32 = -30;
const SORRY: i32 = 20;

/// The library's acts that only begin and end being together.
const COURTESIES: [&str; 7] = ["go", "join", "leave", "invite", "accept", "decline", "stop"];
/// The classes of acts that matter only for the feelings that they cause.
const SLIGHT: [&str; 6] = ["emote", "inspection", "question", "request", "plea", "voiced"];

/// With more people than this about, talk between two others is overheard only from close by.
const QUIET_COMPANY: usize = 4;
/// With more than this, somebody who is in a chat overhears nothing.
const INTIMATE: usize = 2;
const EARSHOT_PACES: u32 = 10;

/// A statement that cannot be parsed is remembered by its words, if it has at least so many and at most so many bytes.
const FEWEST_WORDS: usize = 3;
const LONGEST_SAYING: usize = 120;

/// The most names that are learned from one line.
const MOST_NAMES: usize = 12;

fn points(mood: &Mood) -> i32 {
    mood.iter().map(|(_, by)| by.unsigned_abs().min(100) as i32).sum()
}

/// How kind an act is that moves somebody so.
fn merit(cx: &Context<'_>, feels: &Mood) -> i32 {
    let felt = |purpose| cx.definitions.felt(feels, purpose).clamp(-100, 100);
    let kindness = felt(MoodPurpose::PLAN_JOY) + felt(MoodPurpose::WARMTH);
    ((kindness - felt(MoodPurpose::PLAN_ANGER) - felt(MoodPurpose::PLAN_FEAR)) / 2).clamp(-100, 100)
}

/// The least importance and the greatest merit of an act of these classes.
fn marked(classes: &[Name]) -> (i32, i32) {
    let is = |class: &str| classes.iter().any(|own| own == class);
    match () {
        () if is("shameful") || is("violence") => (GRAVE, WRONG),
        () if is("secret") => (GRAVE, 100),
        () if is("newsworthy") => (NEWSWORTHY, 100),
        () => (0, 100),
    }
}

/// Whether a character who had done or suffered the act of `episode` would be sure to remember it.
pub(crate) fn is_unforgettable(cx: &Context<'_>, episode: &Episode) -> bool {
    cx.definitions.action(episode.act().parts().0).is_some_and(|action| marked(&action.classes).0 >= GRAVE)
}

fn speech(whom: &Id, tone: &str) -> Term {
    Term::new("say", [whom.into(), Term::atom(tone)])
}

fn seen(cx: &Context<'_>, event: &Event, claim: Term, importance: i32, merit: i32) -> Episode {
    let importance = importance.clamp(1, 100) as u8;
    let is_worth_telling = i32::from(importance) >= DEED;
    Episode {
        place: Some(event.place.clone()),
        merit: merit.clamp(-100, 100) as i8,
        shared: if is_worth_telling { cx.company().take(MAX_SHARED).cloned().collect() } else { Vec::new() },
        ..Episode::new(claim, Source::Seen(event.seq), event.tick, importance)
    }
}

/// A fact or an occasion that the world has marked with these classes.
pub(crate) fn of_news(claim: Term, source: Source, now: Tick, classes: &[Name]) -> Episode {
    let (importance, most) = marked(classes);
    let is_secret = classes.iter().any(|class| class == "secret");
    Episode { merit: most.min(0) as i8, is_secret, ..Episode::new(claim, source, now, importance as u8) }
}

/// Whether the character takes in `event` at all. A sleeper notices only what is done to it.
pub(crate) fn is_noticed(cx: &Context<'_>, event: &Event) -> bool {
    event.is_story() && (event.addressee() == Some(cx.me) || !cx.believes("asleep", [cx.me]))
}

/// What is remembered of an act that the character did or saw. Remarks, fidgets and steps within a place leave nothing.
/// What happens by itself counts as the act of the first person whom it names. If it names none, it is
/// remembered only if its class marks it as news.
pub(crate) fn of_act(cx: &Context<'_>, event: &Event, thwarted: bool) -> Option<Episode> {
    let (least, most) = marked(&event.classes);
    let actor = event.actor.as_ref().or(event.target.as_ref()).or((least > 0).then_some(&NOBODY))?;
    let most = if *actor == NOBODY { 0 } else { most };
    let has_words = event.args.iter().any(|arg| arg.as_text().is_some());
    if event.is("speech") && !thwarted {
        return of_remark(cx, event, actor);
    }
    let is_talk = ["teaching", "negotiation"].iter().any(|class| event.is(class));
    if (event.act == "move" || is_talk || (has_words && !event.is("voiced"))) && !thwarted && least == 0 {
        return None;
    }
    let people =
        event.args.iter().filter_map(Term::as_atom).filter(|id| *id != actor && cx.is_a(id, "person"));
    let target = if thwarted { Some(cx.me) } else { people.into_iter().next() };
    let is_courtesy = COURTESIES.contains(&event.act.as_str());
    let is_slight =
        SLIGHT.iter().any(|class| event.is(class) && (*class != "voiced" || event.ids().is_empty()));
    let is_mine = event.target.as_ref() == Some(cx.me);
    let felt = points(&event.feels) / 2 + points(&event.target_feels) * (1 + i32::from(is_mine)) / 3;
    let importance = match () {
        () if is_courtesy => TRIFLE,
        () if is_slight && felt < DEED => TRIFLE + felt,
        () => {
            let of_player = OF_A_PLAYER * i32::from(event.source == Event::PLAYER);
            DEED + felt + of_player + OF_CONCERN * i32::from(target == Some(cx.me))
        }
    };
    let (least, most) = if thwarted { (GRAVE, WRONG) } else { (least, most) };
    let kindness = if event.target.as_ref() == Some(actor) { 0 } else { merit(cx, &event.target_feels) };
    let mut moved = event.feels.clone();
    for (name, by) in event.target_feels.iter().filter(|_| is_mine) {
        let total = moved.or_insert(name, 0);
        *total = total.saturating_add(*by);
    }
    let args = event.args.iter().map(|arg| match arg {
        Term::Atom(_) | Term::Int(_) => arg.clone(),
        _ => Term::atom("nothing"),
    });
    let claim = did(actor, Term::new(&event.act, args));
    Some(Episode {
        target: target.cloned(),
        is_secret: event.is("secret"),
        moved,
        thwarted,
        ..seen(cx, event, claim, importance.max(least), kindness.min(most))
    })
}

/// An insult or an apology to somebody else. Words to the character count by how they move it: see [`of_words`].
fn of_remark(cx: &Context<'_>, event: &Event, actor: &Id) -> Option<Episode> {
    let whom = event.addressee().filter(|whom| *whom != cx.me)?;
    let (tone, merit) =
        match event.meaning.as_ref().filter(|meaning| meaning.is_given || event.line.is_empty()) {
            Some(meaning) if meaning.intent == "insult" && !meaning.is_denied => ("rude", RUDE),
            Some(meaning) if meaning.intent == "apologise" && !meaning.is_denied => ("sorry", SORRY),
            _ => return None,
        };
    let episode = seen(cx, event, did(actor, speech(whom, tone)), DEED + merit.abs(), merit);
    Some(Episode { target: Some(whom.clone()), ..episode })
}

/// Words move a character only through its `answer` to them, so they become an episode when that is committed.
pub(crate) fn of_words(
    cx: &Context<'_>,
    answer: &Event,
    speaker: &Id,
    is_apology: bool,
    feels: &Mood,
) -> Episode {
    let merit = merit(cx, feels);
    let tone = match () {
        () if merit < 0 => "rude",
        () if is_apology => "sorry",
        () => "kind",
    };
    let episode = seen(cx, answer, did(speaker, speech(cx.me, tone)), DEED + points(feels) / 2, merit);
    let source = Source::Seen(answer.answers.unwrap_or(answer.seq));
    Episode { target: Some(cx.me.clone()), moved: feels.clone(), source, ..episode }
}

/// Whether the character catches what `speaker` says in `event`.
pub(crate) fn is_in_earshot(cx: &Context<'_>, event: &Event, speaker: &Id) -> bool {
    let is_about_me = || event.meaning.as_ref().is_some_and(|meaning| meaning.about.contains(cx.me));
    // An invitation is not for the whole of a crowded room.
    let claim = event.meaning.as_ref().and_then(|meaning| meaning.content.as_ref());
    let is_invitation = claim.is_some_and(|claim| claim.parts().0 == PLANNED);
    let is_close = || {
        cx.company().nth(QUIET_COMPANY).is_none()
            || (!is_invitation && navigation::distance_to(cx, speaker) <= EARSHOT_PACES)
    };
    let is_absorbed =
        || cx.believes("plays", [cx.me, &"chat".into()]) && cx.company().nth(INTIMATE).is_some();
    event.addressee().is_none_or(|whom| whom == cx.me) || is_about_me() || (!is_absorbed() && is_close())
}

/// The news in a sentence of `event`, if it states any. An author's line is not news, whatever the interpreter
/// made of it.
pub(crate) fn of_statement(
    cx: &Context<'_>,
    event: &Event,
    speaker: &Id,
    sentence: &Meaning,
) -> Option<Episode> {
    let source = Source::Told(speaker.clone(), event.seq);
    let mut episode = match (&sentence.report, &sentence.content) {
        (Some(report), Some(claim)) => Episode::reported(ground(claim), source, event.tick, report),
        _ if sentence.intent != Meaning::TELL || sentence.is_given || !event.line.is_empty() => return None,
        (_, Some(claim)) if is_definite(claim) => unreported(cx, event, speaker, ground(claim), source)?,
        _ => return saying(cx, event, speaker),
    };
    episode.is_denied = sentence.is_denied;
    episode.shared.push(speaker.clone());
    if let Some(whom) = event.addressee().filter(|whom| *whom != cx.me) {
        episode.share_with(whom);
    }
    if let Some(teller) = sentence.report.as_ref().and_then(|report| report.teller.as_ref()) {
        episode.share_with(teller);
    }
    episode.credence = credence(cx, speaker, &episode, sentence);
    Some(episode)
}

/// What the speaker of `event` calls the ids in its news. A player's words have no report, so an id is named as she
/// has named it: "the cart", or else "Bo".
pub(crate) fn names(event: &Event, meaning: &Meaning) -> Vec<(Id, Name)> {
    let reported =
        meaning.sentences().filter_map(|one| one.report.as_ref()).flat_map(|report| report.names.clone());
    let words =
        event.words().filter(|_| !meaning.is_given).map(|words| plain_words(words)).unwrap_or_default();
    let spoken = meaning.about.iter().filter_map(|id| {
        let name = spaced(id);
        let at = words.iter().position(|word| name.split(' ').next() == Some(word))?;
        let is_common = words[at.saturating_sub(2)..at].iter().any(|word| is_article(word));
        Some((
            id.clone(),
            if is_common { Noun::particular(&name).definite() } else { capitalised(&name) }.into(),
        ))
    });
    reported.chain(spoken).take(MOST_NAMES).collect()
}

/// Whether `claim` says something that will still make sense to somebody else.
fn is_definite(claim: &Term) -> bool {
    let is_vague = |noun: &Term| ["pronoun", "either", "of"].contains(&noun.parts().0);
    match claim.parts() {
        ("does", [Term::Atom(_), act, tense]) => {
            *tense == Term::atom("past")
                && act.args().iter().all(|arg| matches!(arg, Term::Atom(_) | Term::Var(_)))
        }
        ("does", _) => false,
        (_, [Term::Atom(_), object]) => object.is_ground() && !is_vague(object),
        _ => false,
    }
}

/// A claim whose teller says nothing of when, where or how much it matters. It is no news what the
/// character itself is said to be, or where something is that it can see.
fn unreported(cx: &Context<'_>, event: &Event, speaker: &Id, claim: Term, source: Source) -> Option<Episode> {
    let mut episode = Episode::new(with_article(claim, event), source, event.tick, STATED);
    let is_own = episode.actor() == speaker && !episode.is_deed();
    if let Some(action) = cx.definitions.action(episode.act().parts().0).filter(|_| episode.is_deed()) {
        let (least, most) = marked(&action.classes);
        (episode.importance, episode.merit) = (STATED.max(least as u8), most.min(0) as i8);
        episode.is_secret = action.classes.iter().any(|class| class == "secret");
        let ids = episode.act().args().iter().filter_map(Term::as_atom);
        episode.target = ids.into_iter().find(|id| cx.is_a(id, "person")).cloned();
    } else if is_own {
        episode.importance = CONFIDED;
    }
    let is_plain = episode.claim.parts().0 == "in" && cx.beliefs.in_view().contains(episode.actor());
    ((episode.actor() != cx.me || episode.is_deed()) && !is_plain).then_some(episode)
}

/// A meaning has `is(bo, "thief")` for "Bo is a thief". To say that again takes the article.
fn with_article(claim: Term, event: &Event) -> Term {
    let (("is", [subject, Term::Text(kind)]), Some(words)) = (claim.parts(), event.words()) else {
        return claim;
    };
    let named = indefinite(kind);
    if mentions(&plain_words(words), &named) {
        Term::new("is", [subject.clone(), Term::text(named)])
    } else {
        claim
    }
}

/// `said(Speaker, "words")`, which the character has heard for itself.
fn saying(cx: &Context<'_>, event: &Event, speaker: &Id) -> Option<Episode> {
    let is_alone = event.meaning.as_ref().is_some_and(|meaning| meaning.also.is_empty());
    let words = event.words().filter(|words| words.len() <= LONGEST_SAYING && is_alone)?;
    let is_address = |name: &str| {
        event.addressee().is_some_and(|whom| name.eq_ignore_ascii_case(&cx.beliefs.called(whom)))
    };
    let words = words
        .split_once(',')
        .filter(|(name, _)| is_address(name))
        .map_or(words.as_str(), |(_, rest)| rest.trim());
    let claim = Term::new("said", [speaker.into(), Term::text(words)]);
    (plain_words(words).len() >= FEWEST_WORDS).then(|| seen(cx, event, claim, STATED.into(), 0))
}

/// A stranger's word is just believed. Hearsay counts for less, and so do a denial of one's own deed and ill spoken
/// of somebody who is liked. Nobody takes another's word for what it has done itself, or for a wrong that
/// it would have felt.
fn credence(cx: &Context<'_>, speaker: &Id, episode: &Episode, sentence: &Meaning) -> u8 {
    let is_own = episode.actor() == cx.me && ["does", "lied"].contains(&episode.claim.parts().0);
    let is_unfelt = episode.is_deed()
        && episode.target.as_ref() == Some(cx.me)
        && is_unforgettable(cx, episode)
        && cx.episodes.seen(cx.now).all(|seen| seen.claim != episode.claim);
    if is_own || is_unfelt {
        return 0;
    }
    let is_hearsay = sentence.report.as_ref().is_some_and(|report| report.teller.is_some());
    let is_excuse = episode.is_denied && episode.actor() == speaker;
    let loyalty = match episode.merit {
        ..0 if !episode.is_denied && episode.actor() != speaker => cx.regard(episode.actor()).liking / 4,
        _ => 0,
    };
    let credence =
        54 + cx.regard(speaker).trust / 2 - 4 * i32::from(is_hearsay) - 8 * i32::from(is_excuse) - loyalty;
    // Even an adversary is believed about an occasion, and on news of their own.
    let is_undoubted =
        episode.is_occasion() || (episode.claim.parts().0 == "fact" && episode.actor() == speaker);
    credence.clamp(if is_undoubted { BELIEVED.into() } else { 1 }, i32::from(CERTAIN) - 5) as u8
}

/// How far `episode` moves the character's liking for its actor. A kindness that is repeated counts for less each
/// time, and what is done to another counts by the liking for them.
pub(crate) fn liking(cx: &Context<'_>, episode: &Episode, repeats: u8) -> i32 {
    let merit = i32::from(episode.merit);
    let by = match &episode.target {
        _ if episode.is_denied || episode.actor() == cx.me => 0,
        Some(target) if target == cx.me => merit / 2,
        _ if i32::from(episode.importance) < DEED => 0,
        Some(target) => merit * (100 + cx.regard(target).liking) / 400,
        None => merit / 4,
    };
    let by = by * i32::from(episode.credence) / i32::from(CERTAIN);
    if merit > RUDE { by / (1 + i32::from(repeats)) } else { by }
}

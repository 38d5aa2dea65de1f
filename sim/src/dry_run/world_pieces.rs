//! How near a piece is to happening, for those that no single mind can answer for: lessons, puzzles, occasions and beats.

use serde_json::Value;
use troupe_language::listed;
use troupe_logic::{Bindings, Name, Query, Term};
use troupe_model::Id;
use troupe_model::headway::{Headway, Stage};

use super::pieces::{Kind, Piece};
use super::watch::Moment;

/// How many people's reasons are given for staying away from an occasion.
const MAX_EXCUSES: usize = 4;

/// `None` if this moment says nothing new of it. `best` is the furthest that it has got.
pub(super) fn headway(moment: Moment<'_>, piece: &Piece, best: Option<Stage>) -> Option<Headway> {
    match piece.kind {
        Kind::Lesson => {
            let lessons = piece.doers.iter().map(|teacher| lesson(moment, teacher, &piece.name, best));
            lessons.flatten().max_by_key(Headway::rank)
        }
        Kind::Puzzle => {
            let solved = moment.loaded.edition.world.problem.get(&piece.name)?.solved.as_ref()?;
            Some(failed(moment, solved, "It is solved when").unwrap_or_else(Headway::done))
        }
        Kind::Occasion => occasion(moment, &piece.name),
        Kind::Beat => beat(moment, &piece.name),
        _ => None,
    }
}

/// The first goal of `condition` that is not true in the world. `None` if it holds.
fn failed(moment: Moment<'_>, condition: &str, opening: &str) -> Option<Headway> {
    let query: Query = condition.parse().ok()?;
    let (index, goal) = moment.world().unmet(&query, &Bindings::default())?;
    let why = match query.term().conjuncts() {
        [_] => format!("{opening} `{query}`, which is never true."),
        _ if index == 0 => format!("{opening} `{query}`, and `{goal}` is never true."),
        _ => format!("{opening} `{query}`, and `{goal}` is never true along with what comes before it."),
    };
    Some(Headway { nearness: index as i64, goal: Some(goal), ..Headway::new(Stage::Condition, why) })
}

fn beat(moment: Moment<'_>, name: &str) -> Option<Headway> {
    let (scenario, name) = name.split_once('.')?;
    let beats = moment.loaded.edition.world.scenario.get(scenario)?;
    let has_begun = |beat: &str| moment.world().facts.has("beat", &[Term::atom(scenario), Term::atom(beat)]);
    if has_begun(name) {
        return Some(Headway::done());
    }
    let (next, spec) = beats.iter().find(|(beat, _)| !has_begun(beat))?;
    if next != name {
        return Some(Headway::new(Stage::Unprompted, format!("It comes after the beat {next}.")));
    }
    let waits = spec.when.as_ref().and_then(|when| failed(moment, when, "It waits until"));
    Some(waits.unwrap_or_else(|| {
        Headway::new(
            Stage::Possible,
            "Its condition holds only before its time, or its time is after the run's end.",
        )
    }))
}

/// An occasion has happened once a character has come to it.
fn occasion(moment: Moment<'_>, id: &Id) -> Option<Headway> {
    let (world, facts) = (&moment.loaded.edition.world, moment.world().facts);
    let spec = world.occasion.get(id)?;
    let mut guests =
        facts.with_first("attended", 3, &id.into()).iter().filter_map(|fact| fact.args()[1].as_atom());
    if guests.any(|guest| world.cast.contains_key(guest)) {
        return Some(Headway::done());
    } else if !moment
        .events()
        .any(|event| event.act == "occasion_begins" && Some(&event.place) == spec.place.as_ref())
    {
        let why = format!("It is set for day {}, at a time that no run reaches.", spec.day.unwrap_or(1));
        return Some(Headway::new(Stage::Unprompted, why));
    }
    let others = world.cast.keys().filter(|who| Some(*who) != spec.host.as_ref());
    let excuses = others.filter_map(|who| {
        let portrait = moment.sim.mind(who)?.portrait(moment.now, None);
        let known = portrait
            .sections
            .get("occasions")?
            .as_array()?
            .iter()
            .find(|known| known["id"] == id.as_str())?;
        let motives = known["motives"].as_array().into_iter().flatten();
        let motives =
            motives.filter_map(|motive| Some(format!("{} {:+}", motive[0].as_str()?, motive[1].as_i64()?)));
        Some(match known["is_going"].as_bool()? {
            true => format!("{} means to go, and never arrives", portrait.name),
            false => format!("{} would rather not ({})", portrait.name, Vec::from_iter(motives).join(", ")),
        })
    });
    let excuses = Vec::from_iter(excuses.take(MAX_EXCUSES));
    let why = match excuses.is_empty() {
        true => {
            "Nobody but its host has heard of it when it begins. Those in `known_to` know from the start."
                .into()
        }
        false => format!("It begins, and nobody comes: {}.", listed(&excuses, "and")),
    };
    Some(Headway { nearness: excuses.len() as i64, ..Headway::new(Stage::Lost, why) })
}

fn lesson(moment: Moment<'_>, teacher: &Id, concept: &Name, best: Option<Stage>) -> Option<Headway> {
    let (world, cast) = (moment.world(), &moment.loaded.edition.world.cast);
    let is_now_on = |pupil: &Id| {
        world
            .facts
            .with_first("teaching", 4, &teacher.into())
            .iter()
            .any(|fact| fact.args()[1].as_atom() == Some(pupil))
    };
    for event in moment.events() {
        let is_of_it = event.args.contains(&concept.into());
        match (event.act.as_str(), &event.actor) {
            ("learn", Some(pupil)) if is_of_it && event.target.as_ref() == Some(teacher) => {
                return Some(learned(moment, pupil, concept));
            }
            ("teach", Some(actor)) if is_of_it && actor == teacher => {
                return Some(Headway::new(Stage::Lost, "A lesson begins, and is never finished."));
            }
            ("break_off" | "lesson_parted" | "lesson_lapses", actor)
                if best >= Some(Stage::Lost)
                    && (actor.is_none() || [actor, &event.target].contains(&&Some(teacher.clone()))) =>
            {
                return Some(Headway::new(
                    Stage::Failed,
                    format!("A lesson begins, and ends like this: {}", event.text),
                ));
            }
            _ => {}
        }
    }
    if best >= Some(Stage::Possible) {
        return None;
    }
    let teaches = Query::new(Term::new("teaches", [teacher.into(), Term::var("Pupil")]));
    let proofs = world.all(&teaches, &Bindings::default()).unwrap_or_default();
    let pupils = proofs.iter().filter_map(|proof| proof.get("Pupil")?.as_atom());
    let pupils = pupils.filter(|pupil| *pupil != teacher && cast.contains_key(*pupil));
    let misses = pupils.map(|pupil| match moment.place_of(pupil) == moment.place_of(teacher) || is_now_on(pupil) {
        true => Headway::new(
            Stage::Possible,
            format!("\"{teacher}\" is with the pupil \"{pupil}\", and never has an example to show while both are free."),
        ),
        false => Headway::new(Stage::Place, format!("\"{teacher}\" never meets the pupil \"{pupil}\".")),
    });
    Some(misses.max_by_key(Headway::rank).unwrap_or_else(|| {
        let why =
            format!("\"{teacher}\" never has a pupil: nobody is a `trainee`, or is `apprenticed` to them.");
        Headway::new(Stage::Role, why)
    }))
}

/// A rule that names its example is of no use for anything else.
fn learned(moment: Moment<'_>, pupil: &Id, concept: &Name) -> Headway {
    let portrait = moment.sim.mind(pupil).map(|mind| mind.portrait(moment.now, None)).unwrap_or_default();
    let duties = portrait.sections.get("duties").and_then(Value::as_array).into_iter().flatten();
    let narrow = duties.filter(|duty| duty["concept"] == concept.as_str()).find_map(|duty| {
        let example = Term::atom(duty["taught"]["example"].as_str()?);
        duty["theory"].as_array()?.iter().filter_map(Value::as_str).find(|rule| {
            let mut is_named = false;
            if let Ok(rule) = rule.trim_end_matches('.').parse::<Term>() {
                rule.walk(&mut |part| is_named |= *part == example);
            }
            is_named
        })
    });
    narrow.map_or_else(Headway::done, |rule| {
        let why = format!("{} learns a rule that fits only the example: `{rule}`", portrait.name);
        Headway { nearness: 1, ..Headway::new(Stage::Failed, why) }
    })
}

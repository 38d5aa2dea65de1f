//! Names the actions that would give a stuck plan what it lacks, and that its character does not plan with.

use troupe_authoring::LoadedPack;
use troupe_logic::Term;
use troupe_model::headway::Stage;
use troupe_world::spec::Doer;

use super::coverage::Record;
use super::openings::could_match;
use super::pieces::{Kind, own_line};

/// One sentence for each such action that the pack wrote.
pub(super) fn unused_actions(loaded: &LoadedPack, record: &Record) -> Vec<String> {
    let stuck = record.nearest().filter(|miss| {
        record.piece.kind == Kind::Goal && miss.headway.stage == Stage::Failed && !miss.is_unknown
    });
    let Some(missing) = stuck.and_then(|miss| miss.headway.goal.as_ref()) else { return Vec::new() };
    let supplies = |effect: &Term| match (effect.parts(), missing.parts()) {
        (("new", [_, made]), ("type", [_, class])) => made == class,
        (("not", [removed]), ("not", [fact])) => could_match(removed, fact),
        (("in", _), _) => false,
        _ => could_match(effect, missing),
    };
    let actions = loaded.edition.world.action.iter();
    let own = actions.filter(|(act, _)| own_line(loaded, &format!("action.{act}")).is_some());
    let sentences = own.filter_map(|(act, spec)| {
        let written = spec.case.values().map(|case| &case.then).chain([&spec.then]).flatten();
        written
            .filter_map(|then| then.parse::<Term>().ok())
            .find(|then| then.conjuncts().iter().any(supplies))?;
        let why = match loaded.compiled.schemas().iter().find(|schema| schema.act == *act) {
            _ if spec.plan == Some(false) => "it has `plan = false`".into(),
            _ if spec.by == Doer::Players => "it is only for players".into(),
            Some(schema) if schema.is_secret => "it is `secret`, so it must be in a `knows.fragment`".into(),
            Some(schema) => {
                format!("it is known only in \"{}\", or from `knows.places`", schema.place.as_ref()?)
            }
            None => return None,
        };
        Some(format!("The action \"{act}\" would bring that about, but {why}."))
    });
    sentences.collect()
}

//! What a player reads on looking: a place, a thing, their own pockets, or the list of commands.

use indexmap::IndexMap;
use troupe_diagnostics::listed;
use troupe_logic::{Bindings, Fact, Name, Term};
use troupe_model::Id;
use troupe_model::text::capitalised;

use super::Noun;
use super::parser::usage;
use crate::rules::Situation;
use crate::spec::Doer;
use troupe_model::verb::agree;

impl Situation<'_> {
    pub(crate) fn describe(&self, reader: &Id, id: &Id) -> String {
        let Some(noun) = self.noun(id) else { return "There is nothing to see.".into() };
        let this = Bindings::default().with("This", id).with("Actor", reader);
        let passages = self.compiled.entity(id).into_iter().flat_map(|entity| &entity.look);
        let mut sentences: Vec<String> =
            passages.filter(|(when, _)| self.holds(when, &this)).map(|(_, text)| text.clone()).collect();
        if self.is_a(id, "place") {
            let lines = [
                capitalised(&noun.name),
                sentences.join(" "),
                self.contents_of_place(reader, id),
                self.exits(id),
            ];
            return lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        }
        if sentences.is_empty() {
            let whom = if id == reader { "yourself".into() } else { noun.definite() };
            sentences.push(format!("You see nothing unusual about {whom}."));
        }
        if self.is_a(id, "openable") {
            let open = self.state.facts.contains(&Fact::new("open", [id.into()]));
            let it_is = if noun.plural { "They are" } else { "It is" };
            sentences.push(format!("{it_is} {}.", if open { "open" } else { "closed" }));
        }
        sentences.extend(self.contents(reader, id, &noun));
        sentences.extend(self.state.facts.value("turn", id).and_then(Term::as_atom).and_then(|who| {
            match who == reader {
                true => Some("It is your move.".into()),
                false => Some(format!("It is {}'s move.", self.noun(who)?.definite())),
            }
        }));
        [sentences.join(" ")].into_iter().chain(self.diagram(id)).collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn inventory(&self, reader: &Id) -> String {
        self.contents(reader, reader, &Noun::proper("you"))
            .unwrap_or_else(|| "You are carrying nothing.".into())
    }

    pub(crate) fn help(&self) -> String {
        let typed = self.compiled.definitions.actions.iter().zip(&self.compiled.actions);
        let (mut commands, mut emotes) = (Vec::new(), Vec::new());
        for (signature, _) in typed.filter(|(_, action)| matches!(action.by, Doer::Anyone | Doer::Players)) {
            let Some(wording) = signature.wordings.first() else { continue };
            match wording.verb() {
                Some(verb) if signature.classes.iter().any(|class| class == "emote") => {
                    emotes.push(verb.to_string())
                }
                _ => commands.push(usage(signature, wording)),
            }
        }
        commands.sort();
        emotes.sort();
        format!(
            "Commands: {}.\nGestures: {}.\nA direction alone goes that way, \"it\" is the last thing you named, and \"quit\" leaves.",
            commands.join(", "),
            emotes.join(", ")
        )
    }

    /// What `reader` sees directly in `holder`, but for people and scenery.
    fn visible_in(&self, reader: &Id, holder: &Id) -> Vec<&Id> {
        let inside = self.state.facts.subjects("in", holder).filter(|id| self.state.perceives(reader, id));
        inside.filter(|id| ["person", "scenery", "spot"].iter().all(|class| !self.is_a(id, class))).collect()
    }

    /// "An apple and two coins", and whether that is more than one.
    fn enumerate(&self, ids: &[&Id]) -> (String, bool) {
        let mut groups = IndexMap::<Noun, usize>::new();
        for noun in ids.iter().filter_map(|id| self.noun(id)) {
            *groups.entry(noun).or_default() += 1;
        }
        let several = groups.len() > 1
            || groups.iter().any(|(noun, count)| noun.plural || noun.counted(*count) != noun.indefinite());
        (listed(&groups.iter().map(|(noun, count)| noun.counted(*count)).collect::<Vec<_>>(), "and"), several)
    }

    fn contents(&self, reader: &Id, holder: &Id, noun: &Noun) -> Option<String> {
        let inside = self.visible_in(reader, holder);
        let (things, several) = self.enumerate(&inside);
        (!inside.is_empty()).then(|| match () {
            () if holder == reader => format!("You are carrying {things}."),
            () if self.is_a(holder, "person") => {
                format!("{} is carrying {things}.", capitalised(&noun.definite()))
            }
            () => {
                let preposition = if self.is_a(holder, "surface") { "On" } else { "In" };
                format!("{preposition} {} {} {things}.", noun.definite(), agree("be", !several))
            }
        })
    }

    fn contents_of_place(&self, reader: &Id, place: &Id) -> String {
        let mut sentences = Vec::new();
        let things = self.visible_in(reader, place);
        if !things.is_empty() {
            sentences.push(format!("You see {}.", self.enumerate(&things).0));
        }
        let here = || {
            self.state
                .facts
                .subjects("in", place)
                .filter(|id| *id != reader && self.state.perceives(reader, id))
        };
        let surfaces = here().filter(|id| self.is_a(id, "surface"));
        sentences.extend(surfaces.filter_map(|id| self.contents(reader, id, &self.noun(id)?)));
        let (placed, people): (Vec<&Id>, Vec<&Id>) =
            here().filter(|id| self.is_a(id, "person")).partition(|id| self.whereabouts(id).is_some());
        sentences.extend(self.whereabouts(reader).map(|spot| format!("You are {spot}.")));
        sentences.extend(placed.into_iter().filter_map(|id| {
            Some(format!("{} is {}.", capitalised(&self.noun(id)?.definite()), self.whereabouts(id)?))
        }));
        if !people.is_empty() {
            let (names, several) = self.enumerate(&people);
            sentences.push(format!("{} {} here.", capitalised(&names), agree("be", !several)));
        }
        sentences.join(" ")
    }

    /// "On the far hill", in small letters.
    fn whereabouts(&self, id: &Id) -> Option<String> {
        let spot = self.state.facts.value("spot", id)?.as_atom()?;
        Some(format!(
            "{} {}",
            self.state.facts.value("preposition", spot)?.as_text()?,
            self.noun(spot)?.definite()
        ))
    }

    pub(crate) fn spots(&self, reader: &Id) -> String {
        let spots = self.state.view(reader).filter(|id| self.is_a(id, "spot"));
        match &spots.filter_map(|id| Some(self.noun(id)?.definite())).collect::<Vec<_>>()[..] {
            [] => "Everything here is within reach.".into(),
            names => format!("You can go to {}.", listed(names, "or")),
        }
    }

    fn exits(&self, place: &Id) -> String {
        let found = self.all(&self.compiled.queries.exits, &Bindings::default().with("Place", place));
        let mut ways: Vec<&Name> =
            found.iter().filter_map(|way| way.get("Way").and_then(Term::as_atom)).collect();
        ways.sort();
        ways.dedup();
        match ways.is_empty() {
            true => "There is no obvious way out.".into(),
            false => format!(
                "Exits: {}.",
                ways.iter().map(|way| way.replace('_', " ")).collect::<Vec<_>>().join(", ")
            ),
        }
    }
}

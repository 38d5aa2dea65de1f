//! What a player reads on looking: a place, a thing, their own pockets, or the list of commands.

use troupe_language::{Nouns, PronounForms, capitalised, enumerate, listed, spaced};
use troupe_logic::{Bindings, Fact, Name, Term};
use troupe_model::Id;

use super::Situation;
use crate::spec::Doer;

impl Situation<'_> {
    pub(crate) fn describe(&self, reader: &Id, id: &Id) -> String {
        let book = self.phrasebook();
        let Some(noun) = self.noun(id) else { return book.look_nothing() };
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
            let thing = if id == reader { PronounForms::YOU.reflexive.into() } else { noun.definite() };
            sentences.push(book.look_plain(&thing));
        }
        if self.is_a(id, "openable") {
            sentences.push(match (self.state.facts.contains(&Fact::new("open", [id.into()])), noun.plural) {
                (true, false) => book.look_open(),
                (true, true) => book.look_open_plural(),
                (false, false) => book.look_closed(),
                (false, true) => book.look_closed_plural(),
            });
        }
        sentences.extend(self.contents(reader, id));
        match self.state.facts.value("turn", id).and_then(Term::as_atom) {
            Some(who) if who == reader => sentences.push(book.look_your_move()),
            Some(who) => sentences.extend(self.noun(who).map(|who| book.look_their_move(&who.definite()))),
            None => {}
        }
        [sentences.join(" ")].into_iter().chain(self.diagram(id)).collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn inventory(&self, reader: &Id) -> String {
        self.contents(reader, reader).unwrap_or_else(|| self.phrasebook().look_you_carry_nothing())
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
                _ => commands.push(wording.usage(&signature.params)),
            }
        }
        commands.sort();
        emotes.sort();
        let help = self.phrasebook().help(&commands.join(", "), &emotes.join(", "));
        // A last resort has no wordings among the definitions, and is listed by its first.
        let mut more: Vec<_> = self.compiled.last_resorts().collect();
        more.retain(|syntax| self.compiled.definitions.actions[syntax.action].wordings.is_empty());
        more.dedup_by_key(|syntax| syntax.action);
        let mut more: Vec<String> = more.iter().map(|syntax| syntax.wording.usage(syntax.params)).collect();
        more.sort();
        format!("{help}\n{}", self.phrasebook().help_more(&more.join(", ")))
    }

    /// The players who are in the story now, wherever they are.
    pub(crate) fn who(&self, reader: &Id) -> String {
        let facts = &self.state.facts;
        let present: Vec<&Id> =
            facts.subjects("kind", &"player".into()).filter(|id| facts.value("in", id).is_some()).collect();
        match present[..] == [reader] {
            true => self.phrasebook().who_plays_alone(),
            false => self.phrasebook().who_plays(&self.enumerate(&present).0),
        }
    }

    /// What `reader` sees directly in `holder`, but for people and scenery.
    fn visible_in(&self, reader: &Id, holder: &Id) -> Vec<&Id> {
        let inside = self.state.facts.subjects("in", holder).filter(|id| self.state.perceives(reader, id));
        inside.filter(|id| ["person", "scenery", "spot"].iter().all(|class| !self.is_a(id, class))).collect()
    }

    /// "An apple and two coins", and whether that is plural.
    fn enumerate(&self, ids: &[&Id]) -> (String, bool) {
        enumerate(ids.iter().filter_map(|id| self.noun(id)))
    }

    /// The sentence about what a person or a thing holds, unless that is nothing.
    fn contents(&self, reader: &Id, holder: &Id) -> Option<String> {
        let (book, inside) = (self.phrasebook(), self.visible_in(reader, holder));
        if inside.is_empty() {
            return None;
        }
        let (things, is_plural) = self.enumerate(&inside);
        if holder == reader {
            return Some(book.look_you_carry(&things));
        }
        let name = self.noun(holder)?.definite();
        Some(match (self.is_a(holder, "surface"), is_plural) {
            _ if self.is_a(holder, "person") => book.look_carries(&name, &things),
            (true, false) => book.look_on(&name, &things),
            (true, true) => book.look_on_plural(&name, &things),
            (false, false) => book.look_in(&name, &things),
            (false, true) => book.look_in_plural(&name, &things),
        })
    }

    fn contents_of_place(&self, reader: &Id, place: &Id) -> String {
        let (book, mut sentences) = (self.phrasebook(), Vec::new());
        let things = self.visible_in(reader, place);
        if !things.is_empty() {
            sentences.push(book.look_things(&self.enumerate(&things).0));
        }
        let here = || {
            self.state
                .facts
                .subjects("in", place)
                .filter(|id| *id != reader && self.state.perceives(reader, id))
        };
        let surfaces = here().filter(|id| self.is_a(id, "surface"));
        sentences.extend(surfaces.filter_map(|id| self.contents(reader, id)));
        let (placed, people): (Vec<&Id>, Vec<&Id>) =
            here().filter(|id| self.is_a(id, "person")).partition(|id| self.whereabouts(id).is_some());
        sentences.extend(self.whereabouts(reader).map(|spot| book.look_you_stand(&spot)));
        sentences.extend(
            placed
                .into_iter()
                .filter_map(|id| Some(book.look_stands(&self.noun(id)?.definite(), &self.whereabouts(id)?))),
        );
        if !people.is_empty() {
            let (names, is_plural) = self.enumerate(&people);
            sentences.push(if is_plural {
                book.look_present_plural(&names)
            } else {
                book.look_present(&names)
            });
        }
        sentences.join(" ")
    }

    /// The spot where `id` is, with its preposition: "on the far hill".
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
            [] => self.phrasebook().look_no_spots(),
            names => self.phrasebook().look_spots(&listed(names, "or")),
        }
    }

    fn exits(&self, place: &Id) -> String {
        let found = self.all(&self.compiled.queries.exits, &Bindings::default().with("Place", place));
        let mut ways: Vec<&Name> =
            found.iter().filter_map(|way| way.get("Way").and_then(Term::as_atom)).collect();
        ways.sort();
        ways.dedup();
        match ways.is_empty() {
            true => self.phrasebook().look_no_exits(),
            false => {
                self.phrasebook().look_exits(&Vec::from_iter(ways.iter().map(|way| spaced(way))).join(", "))
            }
        }
    }
}

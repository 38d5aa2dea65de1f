//! Players' names, and their coming and going.

use std::collections::BTreeSet;

use troupe_language::{capitalised, is_reserved};
use troupe_logic::{Bindings, Fact, Name, Term};
use troupe_model::text::clean;
use troupe_model::{Changes, Id, Trace};
use unicode_security::skeleton;

use super::{Origin, Runtime};
use crate::CompiledPack;
use crate::compile::prose;

const MAX_NAME_LETTERS: usize = 24;

/// The id of the player called `name`, or why nobody may be called that.
pub(crate) fn player_id(compiled: &CompiledPack, name: &str) -> Result<Id, String> {
    let name = clean(name);
    let id = Id::from(name.to_lowercase());
    if !id.is_plain() || name.chars().count() > MAX_NAME_LETTERS {
        return Err(format!(
            "A name is one word of up to {MAX_NAME_LETTERS} letters and digits, and starts with a letter."
        ));
    }
    // A player whose name starts a line could otherwise pass for a character or for the narrator.
    let shape = shape(&name);
    let spoken_for = compiled.cast_shapes.get_or_init(|| {
        let is_cast =
            |id: &Id| compiled.facts.contains(&Fact::new("kind", [id.into(), Term::atom("character")]));
        let words = compiled
            .entities
            .iter()
            .filter(|(id, _)| is_cast(id))
            .flat_map(|(_, entity)| entity.names.iter().flatten());
        let (typed, lower) = words.map(|word| self::shape(word).into()).unzip();
        [typed, lower]
    });
    if is_reserved(&id)
        || compiled.atoms.contains(&id)
        || compiled.entity(&id).is_some()
        || spoken_for.iter().zip(&shape).any(|(taken, shape)| taken.contains(shape))
        || ["You", "The"].iter().any(|word| alike(word, &shape))
    {
        return Err(format!("The name \"{name}\" already means something here. Choose another."));
    }
    Ok(id)
}

/// What a name looks like on a screen, as typed and in lower case.
fn shape(name: &str) -> [String; 2] {
    [capitalised(name), name.to_lowercase()].map(|name| skeleton(&name).collect())
}

fn alike(name: &str, other: &[String; 2]) -> bool {
    shape(name).iter().zip(other).any(|(a, b)| a == b)
}

impl Runtime {
    /// The id that `name` would have on joining, or why it cannot join.
    pub fn new_player_id(&self, name: &str) -> Result<Id, String> {
        let (id, name) = (player_id(&self.compiled, name)?, capitalised(&clean(name)));
        if self.situation().is_a(&id, "player") {
            return Ok(id);
        }
        let (facts, shape) = (&self.state.facts, shape(&name));
        let others = facts
            .subjects("kind", &"player".into())
            .filter_map(|other| facts.value("called", other)?.as_text());
        if let Some(other) = others.into_iter().find(|other| alike(other, &shape)) {
            return Err(format!("The name \"{name}\" looks too like \"{other}\". Choose another."));
        }
        Ok(id)
    }

    /// Makes the player known if they are new, and returns their id and what newcomers read.
    pub fn register_player(&mut self, name: &str) -> Result<(Id, Option<String>), String> {
        let (id, name) = (self.new_player_id(name)?, capitalised(&clean(name)));
        if self.situation().is_a(&id, "player") {
            return Ok((id, None));
        }
        let about = [
            ("kind", Term::atom("player")),
            ("called", Term::text(name)),
            ("pronoun", Term::atom("they")),
            ("away", (&self.compiled.start).into()),
        ];
        let added = about.map(|(name, value)| Fact::new(name, [(&id).into(), value])).into();
        self.change_quietly(Changes { added, removed: Vec::new() }, Some(BTreeSet::new()));
        Ok((id, self.state.edition.as_ref().and_then(|edition| edition.world.intro.as_deref()).map(prose)))
    }

    pub fn is_present(&self, player: &Id) -> bool {
        self.state.facts.value("in", player).is_some()
    }

    /// Does the pack's `join` or `leave` for a player.
    pub fn join_or_leave(&mut self, player: &Id, act: &str) {
        let given = Bindings::default().with("Actor", player);
        let done = self.compiled.action(act).ok_or_else(|| "there is no such action".to_string());
        if let Err(why) = done.and_then(|action| {
            self.enact(action, given, Changes::default(), Origin::player(&Trace::default()))
        }) {
            self.situation().fail(format!("{player} could not {act}: {why}"));
        }
    }

    pub fn players_present(&self) -> Vec<Id> {
        self.state
            .facts
            .subjects("kind", &Name::fixed("player"))
            .filter(|id| self.is_present(id))
            .cloned()
            .collect()
    }
}

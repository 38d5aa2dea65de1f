//! A character's behaviours in their class hierarchy, over those of the stock character.
//!
//! The hierarchy is the index (Hayes-Roth and van Gent, section 2.2): a class whose condition fails
//! hides all below it, and behaviours of one typical mood are weighed together.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality;
use smallvec::SmallVec;
use troupe_logic::{Name, Query, Term};
use troupe_model::{Behaviour, Command, Mood, Step};

use crate::character::Persona;
use crate::character::interaction::State;
use crate::character::lines::{line_id, written_lines};

/// A list that every decision makes, and that is seldom too long for the stack.
pub(crate) type Few<T> = SmallVec<[T; 16]>;

#[derive(Debug, Default)]
pub struct Repertoire {
    /// Every class. A behaviour is also the class of its own name.
    classes: BTreeMap<Name, Class>,
    states: BTreeMap<Name, State>,
    /// Its own behaviours by id, which hide the stock's.
    own: BTreeMap<Name, Arc<Behaviour>>,
    stock: Option<Arc<Persona>>,
    /// Whether it hides anything of the stock's, and whether any class of either has a condition.
    hides_any: bool,
    has_conditions: bool,
}

#[derive(Debug, Default)]
struct Class {
    /// `None` for a class that is only ever named.
    about: Option<Box<About>>,
    /// The behaviours and classes that say that they are of this one, as written.
    members: Vec<Name>,
    /// Those of them that have members of their own.
    below: Vec<Name>,
    /// They replace the stock's, even if there are none.
    lines: Option<Vec<Group>>,
    behaviours: Vec<Group>,
}

/// What an author says of a class or a behaviour.
#[derive(Debug, Default)]
pub(crate) struct About {
    pub parents: Vec<Name>,
    /// For a class, the condition under which anything in it is relevant, and its typical mood.
    pub when: Query,
    pub mood: Mood,
    pub label: Option<String>,
    pub icon: Option<String>,
    pub otherwise: Option<String>,
    pub takes: Vec<Name>,
}

/// Behaviours that share a typical mood.
#[derive(Debug)]
pub(crate) struct Group {
    pub is_lines: bool,
    pub mood: Mood,
    pub members: Vec<(Fingerprint, Arc<Behaviour>)>,
}

/// Stands for a behaviour's id where many are looked up at once. It is never stored or put in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(behaviour: &Name) -> Self {
        Self(quality::FixedState::default().hash_one(behaviour))
    }
}

fn file(groups: &mut Vec<Group>, behaviour: &Arc<Behaviour>) {
    let (is_lines, member) =
        (behaviour.id.starts_with("voice."), (Fingerprint::of(&behaviour.id), behaviour.clone()));
    match groups.iter_mut().find(|group| group.mood == behaviour.mood) {
        Some(group) => group.members.push(member),
        None => groups.push(Group { is_lines, mood: behaviour.mood.clone(), members: vec![member] }),
    }
}

impl Repertoire {
    pub(crate) fn over(stock: Option<&Arc<Persona>>) -> Self {
        Self { stock: stock.cloned(), ..Self::default() }
    }

    pub(crate) fn add_lines(&mut self, class: &Name, lines: &[Arc<Behaviour>]) {
        let groups = self.class(class).lines.get_or_insert_default();
        lines.iter().for_each(|line| file(groups, line));
    }

    pub(crate) fn add_class(&mut self, name: &Name, about: About) {
        for parent in &about.parents {
            self.class(parent).members.push(name.clone());
            self.class(parent).below.push(name.clone());
        }
        self.class(name).about = Some(Box::new(about));
    }

    pub(crate) fn add_behaviour(&mut self, name: &Name, behaviour: Behaviour, about: About) {
        let behaviour = self.keep(behaviour);
        for class in behaviour.classes.iter().filter(|class| *class != name) {
            self.class(class).members.push(name.clone());
            file(&mut self.class(class).behaviours, &behaviour);
        }
        file(&mut self.class(name).behaviours, &behaviour);
        self.class(name).about.get_or_insert(Box::new(about));
    }

    pub(crate) fn add_state(&mut self, name: &Name, behaviour: Behaviour, state: State) {
        self.states.insert(behaviour.id.clone(), state);
        let behaviour = self.keep(behaviour);
        for class in behaviour.classes.iter().chain([name]) {
            file(&mut self.class(class).behaviours, &behaviour);
        }
    }

    /// Lets steps and directors call `behaviour` by `name`, unless that name is taken.
    pub(crate) fn add_alias(&mut self, name: &Name, behaviour: &Arc<Behaviour>) {
        if !self.layers().any(|layer| layer.classes.contains_key(name)) {
            file(&mut self.class(name).behaviours, behaviour);
            self.class(name).about = Some(Box::default());
        }
    }

    /// Call it last. It puts each behaviour that has kinds of its own below its classes.
    pub(crate) fn link(&mut self) {
        let with_members = self.classes.iter().filter(|(_, class)| !class.members.is_empty());
        let links: Vec<(Name, Name)> = with_members
            .flat_map(|(name, _)| self.parents(name).iter().map(|parent| (parent.clone(), name.clone())))
            .collect();
        for (parent, name) in links {
            self.class(&parent).below.push(name);
        }
        self.hides_any =
            self.stock().is_some_and(|stock| self.own.keys().any(|id| stock.repertoire.is_own(id)));
        self.has_conditions = self.classes.keys().any(|name| self.condition(name).is_some())
            || self.stock().is_some_and(|stock| stock.repertoire.has_conditions);
    }

    /// Takes a behaviour as the character's own, which hides the stock's of the same id.
    pub(crate) fn keep(&mut self, behaviour: Behaviour) -> Arc<Behaviour> {
        let behaviour = Arc::new(behaviour);
        self.own.insert(behaviour.id.clone(), behaviour.clone());
        behaviour
    }

    fn class(&mut self, name: &Name) -> &mut Class {
        self.classes.entry(name.clone()).or_default()
    }

    /// Its own tables, and then the stock's.
    fn layers(&self) -> impl Iterator<Item = &Repertoire> + Clone {
        [Some(self), self.stock.as_ref().map(|stock| &stock.repertoire)].into_iter().flatten()
    }

    /// Whether this is the stock's, and the character has its own of that id.
    pub(crate) fn hides(&self, behaviour: &Arc<Behaviour>) -> bool {
        self.hides_any && self.own.get(&behaviour.id).is_some_and(|own| !Arc::ptr_eq(own, behaviour))
    }

    pub(crate) fn stock(&self) -> Option<&Persona> {
        self.stock.as_deref()
    }

    /// Whether the behaviour, response, thread or state with this id is not the stock's.
    pub(crate) fn is_own(&self, id: &str) -> bool {
        self.own.contains_key(id)
    }

    /// The behaviour, response, thread or state with this id.
    pub fn find(&self, id: &Name) -> Option<&Arc<Behaviour>> {
        self.own.get(id).or_else(|| self.stock()?.repertoire.own.get(id))
    }

    pub(crate) fn has_own_lines(&self, class: &str) -> bool {
        self.classes.get(class).is_some_and(|class| class.lines.is_some())
    }

    /// All that has an id of its own: everything but lines.
    pub(crate) fn written(&self) -> impl Iterator<Item = &Arc<Behaviour>> {
        self.layers().flat_map(|layer| layer.own.values()).filter(|behaviour| !self.hides(behaviour))
    }

    pub(crate) fn about(&self, name: &str) -> Option<&About> {
        self.about_named(&name.into())
    }

    fn about_named(&self, name: &Name) -> Option<&About> {
        self.layers().find_map(|layer| layer.classes.get(name)?.about.as_deref())
    }

    /// What must hold for anything in the class to be relevant.
    pub(crate) fn condition(&self, class: &Name) -> Option<&Query> {
        Some(&self.about_named(class)?.when).filter(|when| !when.is_empty())
    }

    pub(crate) fn has_conditions(&self) -> bool {
        self.has_conditions
    }

    fn parents(&self, name: &Name) -> &[Name] {
        self.about_named(name).map_or(&[], |about| &about.parents)
    }

    /// `classes` and all above them, nearest first.
    pub(crate) fn lineage<'a>(&'a self, classes: &'a [Name]) -> Vec<&'a Name> {
        let (mut lineage, mut next): (Vec<&Name>, _) = (classes.iter().collect(), 0);
        while let Some(class) = lineage.get(next) {
            for parent in self.parents(class) {
                if !lineage.contains(&parent) {
                    lineage.push(parent);
                }
            }
            next += 1;
        }
        lineage
    }

    /// The name of the behaviour, line or state with this id, and the classes above it.
    pub(crate) fn kinds_of(&self, id: &str) -> Vec<Name> {
        let name = match id.split_once('.') {
            Some(("voice" | "state", rest)) => rest.split('.').next(),
            _ => id.rsplit('.').next(),
        };
        self.lineage(&[name.unwrap_or_default().into()])
            .into_iter()
            .take(Command::MAX_CLASSES)
            .cloned()
            .collect()
    }

    /// Every line that it can say or act out, by id, as written.
    pub fn lines(&self) -> BTreeMap<Name, &Name> {
        let named = self.names().into_iter().flat_map(|name| self.all(name));
        let written = named.chain(self.written()).flat_map(|behaviour| written_lines(behaviour));
        written
            .filter_map(|act| Some((line_id(act, None)?, act.args().iter().find_map(Term::as_text)?)))
            // Those have another id for each hint.
            .filter(|(_, text)| !text.contains("{Hint}"))
            .collect()
    }

    pub(crate) fn is_cyclic(&self, name: &Name) -> bool {
        self.lineage(self.parents(name)).contains(&name)
    }

    pub(crate) fn is_a(&self, behaviour: &Behaviour, class: &str) -> bool {
        behaviour.name() == class || self.lineage(&behaviour.classes).iter().any(|name| *name == class)
    }

    /// All at or below `name`, less what is below a class whose condition is not `relevant`.
    /// Some may be [hidden](Self::hides).
    pub(crate) fn groups(&self, name: &str, relevant: impl Fn(&Query) -> bool) -> Few<&Group> {
        let (top, mut groups, mut below) = (Name::from(name), Few::new(), Few::<&Name>::new());
        let (mut name, mut next) = (&top, 0);
        loop {
            let layers = [Some(self), self.stock().map(|stock| &stock.repertoire)];
            let classes = layers.map(|layer| layer?.classes.get(name)).into_iter().flatten();
            if classes
                .clone()
                .find_map(|class| class.about.as_ref())
                .is_none_or(|about| relevant(&about.when))
            {
                groups.extend(classes.clone().find_map(|class| class.lines.as_deref()).unwrap_or_default());
                for class in classes {
                    groups.extend(&class.behaviours);
                    for name in class.below.iter().filter(|name| **name != top) {
                        if !below.contains(&name) {
                            below.push(name);
                        }
                    }
                }
            }
            let Some(following) = below.get(next) else { return groups };
            (name, next) = (following, next + 1);
        }
    }

    /// The lines and behaviours that `name` calls: those of that class, or the one of that id.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Arc<Behaviour>> {
        let all = self.groups(name, |_| true).into_iter().flat_map(|group| &group.members);
        all.map(|(_, behaviour)| behaviour).filter(|behaviour| !self.hides(behaviour))
    }

    pub(crate) fn members(&self, name: &str) -> Few<&Name> {
        let (name, mut members) = (Name::from(name), Few::new());
        for member in
            self.layers().filter_map(|layer| layer.classes.get(&name)).flat_map(|class| &class.members)
        {
            if !members.contains(&member) {
                members.push(member);
            }
        }
        members
    }

    pub(crate) fn state(&self, id: &Name) -> Option<&State> {
        self.layers().find_map(|layer| layer.states.get(id))
    }

    /// Whether any condition of an author's writing has a goal of this name.
    pub(crate) fn reads(&self, predicate: &str) -> bool {
        let abouts = self.classes.values().filter_map(|class| Some(&class.about.as_ref()?.when));
        let exits = self.states.values().flat_map(|state| &state.exits).map(|exit| &exit.when);
        abouts.chain(exits).any(|when| mentions(when.term(), predicate))
            || self.own.values().any(|behaviour| reads(behaviour, predicate))
    }

    /// Everything that a step can call.
    pub fn names(&self) -> BTreeSet<&str> {
        self.layers().flat_map(|layer| layer.classes.keys()).map(Name::as_str).collect()
    }
}

pub(crate) fn reads(behaviour: &Behaviour, predicate: &str) -> bool {
    let conditions = behaviour.all_steps().into_iter().filter_map(|step| match step {
        Step::If { when, .. } | Step::Roam(when) => Some(when),
        _ => None,
    });
    conditions.chain([&behaviour.when]).any(|when| mentions(when.term(), predicate))
}

fn mentions(condition: &Term, predicate: &str) -> bool {
    let mut found = false;
    condition.walk(&mut |term| found |= term.parts().0 == predicate);
    found
}

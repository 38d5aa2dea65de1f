//! Checks the names that only a whole character can vouch for, in its tables and in directions.

use std::collections::BTreeSet;

use troupe_diagnostics::{Code, KeyPath, Mistakes, choices};
use troupe_logic::{Name, Term};
use troupe_model::{Behaviour, Definitions, Demand};
use troupe_vocabulary::Seen;

use crate::character::Persona;
use crate::character::spec::CoreSpec;

/// The classes that the executor and the offers to directors look in.
const CORE_CLASSES: [&str; 4] = ["go_to", "reply", "deed", "remark"];

impl Persona {
    /// The error is for the director, and lists what is possible.
    pub fn vet(&self, name: &str, demand: &Demand) -> Result<(), String> {
        match demand {
            Demand::Act(manner) if !self.manners.contains_key(manner) => {
                let known = choices(manner, self.manners.keys().map(Name::as_str));
                Err(format!("{name} has no manner named \"{manner}\". {known}"))
            }
            Demand::Do(class, _) | Demand::Avoid(class) if self.repertoire.all(class).next().is_none() => {
                let listed = self.repertoire.names().into_iter().filter(|name| {
                    self.repertoire.about(name).is_some() && self.repertoire.all(name).next().is_some()
                });
                Err(format!("{name} has no behaviour named \"{class}\". {}", choices(class, listed)))
            }
            _ => self.faculty_keys.iter().try_for_each(|keys| keys.vet(name, demand)),
        }
    }

    /// Warns of what would not work with this `cast`. `path` is this character's table.
    pub fn check_cast(
        &self,
        path: &KeyPath,
        definitions: &Definitions,
        cast: &[&Persona],
        warnings: &mut Mistakes,
    ) {
        for (name, episode) in &self.past.episode {
            episode.check_acts(&path.key("past").key("episode").key(name), definitions, warnings);
        }
        for keys in &self.faculty_keys {
            keys.check_cast(path, definitions, cast, warnings);
        }
    }

    /// `seen` is what compiling `spec` met, and `roots` are the classes that faculties start behaviours from.
    pub(crate) fn check_names(
        &self,
        path: &KeyPath,
        spec: &CoreSpec,
        seen: &Seen,
        roots: &[&str],
        mistakes: &mut Mistakes,
    ) {
        let names = self.repertoire.names();
        seen.check_calls(&names, mistakes);
        for (path, name, variable) in seen.passed.iter().filter(|(_, name, _)| names.contains(name.as_str()))
        {
            let called =
                self.repertoire.all(name).filter_map(|behaviour| self.repertoire.about(behaviour.name()));
            let given = Behaviour::GIVEN;
            let taken: BTreeSet<&str> =
                called.flat_map(|about| &about.takes).chain(&given).map(Name::as_str).collect();
            if !taken.contains(variable.as_str()) {
                mistakes.unknown(path, &format!("variable that \"{name}\" takes"), variable, taken).in_key();
            }
        }
        let manners: BTreeSet<&str> = self.manners.keys().map(Name::as_str).collect();
        check_goals(seen, &["doing", "intends", "told"], "behaviour", &names, mistakes);
        check_goals(seen, &["acting"], "manner", &manners, mistakes);
        for keys in &self.faculty_keys {
            keys.check(seen, mistakes);
        }
        for (name, manner) in &spec.manner {
            for other in manner.ends.iter().filter(|other| !manners.contains(other.as_str())) {
                mistakes.unknown(
                    &path.key("manner").key(name).key("ends"),
                    "manner",
                    other,
                    manners.iter().copied(),
                );
            }
        }
        self.check_classes(path, spec, seen, roots, mistakes);
    }

    /// Naming a class makes it, so a slip would file a behaviour where nothing looks.
    fn check_classes(
        &self,
        path: &KeyPath,
        spec: &CoreSpec,
        seen: &Seen,
        roots: &[&str],
        mistakes: &mut Mistakes,
    ) {
        let declared =
            self.repertoire.names().into_iter().filter(|name| self.repertoire.about(name).is_some());
        let called = seen.calls.iter().map(|(_, name)| name.as_str());
        let used: BTreeSet<&str> =
            declared.chain(CORE_CLASSES).chain(roots.iter().copied()).chain(called).collect();
        let behaviours = spec.behaviour.iter().map(|(name, spec)| ("behaviour", name, &spec.is));
        let interactions = spec.interaction.iter().map(|(name, spec)| ("interaction", name, &spec.is));
        let classes = spec.class.iter().map(|(name, spec)| ("class", name, &spec.is));
        for (table, name, parents) in behaviours.chain(interactions).chain(classes) {
            for (index, class) in
                parents.iter().enumerate().filter(|(_, class)| !used.contains(class.as_str()))
            {
                if let Some(meant) = mistakes.slip(class, used.iter().copied().filter(|other| name != *other))
                {
                    let path = path.key(table).key(name).key("is").index(index);
                    let mistake =
                        mistakes.add(Code::UnknownName, &path, format!("no class is named \"{class}\""));
                    mistake
                        .help(format!("did you mean \"{meant}\"? If not, give it a table `class.{class}`"));
                }
            }
        }
    }
}

/// Reports each goal `predicate(Who, name)` in a condition whose `name` is not a `known` one. `what` is its sort.
pub(crate) fn check_goals(
    seen: &Seen,
    predicates: &[&str],
    what: &str,
    known: &BTreeSet<&str>,
    mistakes: &mut Mistakes,
) {
    for (path, condition) in &seen.conditions {
        condition.walk(&mut |goal| {
            if let (predicate, [_, Term::Atom(name)]) = goal.parts()
                && predicates.contains(&predicate)
                && !known.contains(name.as_str())
            {
                mistakes.unknown(path, what, name, known.iter().copied());
            }
        });
    }
}

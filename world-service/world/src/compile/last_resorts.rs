//! Compiles the wordings that a player's parser tries last: `[synonym]`, and those of `last_resort` actions.
//!
//! They are kept out of the actions' `wordings`, so no mind plans with them and no pack's own act is read as one.

use troupe_diagnostics::{Code, KeyPath, Mistakes};
use troupe_language::{Syntax, Wording};
use troupe_logic::Name;
use troupe_model::Signature;

use super::CompiledPack;
use super::vocabulary::wording;
use crate::spec::{Doer, WorldSpec};

/// Takes the last resorts out of `actions`. Each wording comes with the index of its action.
pub(super) fn extract(
    spec: &WorldSpec,
    actions: &mut [Signature],
    mistakes: &mut Mistakes,
) -> Vec<(usize, Wording)> {
    let mut found = Vec::new();
    for (act, texts) in &spec.synonym {
        let path = KeyPath::of(&["synonym", act]);
        let Some(action) = spec.action.get_index_of(act) else {
            mistakes.unknown(&path, "action", act, spec.action.keys().map(Name::as_str)).in_key();
            continue;
        };
        let own = &actions[action].params;
        for (index, text) in texts.iter().enumerate() {
            let (path, mut params) = (path.index(index), Vec::new());
            params.extend(own.iter().map(|param| (param.name.clone(), Some(param.kind.clone()))));
            let wording = wording(&mut params, text, &path, mistakes);
            match params.get(own.len()) {
                None => found.extend(wording.map(|wording| (action, wording))),
                Some((name, _)) => {
                    let mistake =
                        mistakes.add(Code::Unbound, &path, format!("`{act}` has no argument `{name}`"));
                    mistake.at_word(text, name).help("use the names that the action's `typed` has");
                }
            }
        }
    }
    for (action, own) in spec.action.values().enumerate().filter(|(_, action)| action.last_resort) {
        let Signature { wordings, last_resorts, .. } = &mut actions[action];
        if own.by != Doer::Players {
            last_resorts.clone_from(wordings);
        }
        found.extend(wordings.drain(..).map(|wording| (action, wording)));
    }
    found
}

impl CompiledPack {
    pub(crate) fn last_resorts(&self) -> impl Iterator<Item = Syntax<'_>> {
        self.last_resorts.iter().map(|(action, wording)| Syntax {
            action: *action,
            params: &self.definitions.actions[*action].params,
            wording,
        })
    }
}

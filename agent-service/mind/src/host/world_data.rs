//! What a host's minds have in common. None of it changes, so sharing it shows in no story.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use troupe_logic::Name;
use troupe_model::{Annotation, SpecJson, WorldInfo};

use crate::character::Persona;
use crate::faculty::MindFormat;

/// An annotation has a form for each way in which its conditions can fall. Past this many, a form is not shared.
const MAX_FORMS: usize = 8;

#[derive(Clone)]
pub(super) struct WorldData {
    pub world_info: WorldInfo,
    format: Arc<MindFormat>,
    stock: Result<Arc<Persona>, String>,
    personas: BTreeMap<Arc<str>, Weak<Persona>>,
    annotations: BTreeMap<Name, Vec<Weak<Annotation>>>,
    /// How many of both there were when those that no mind holds were last swept out.
    swept_at: usize,
}

impl WorldData {
    pub fn new(world_info: WorldInfo, format: MindFormat) -> Self {
        let stock = format.load(&world_info.definitions, &world_info.stock, None);
        Self {
            world_info,
            format: Arc::new(format),
            stock,
            personas: BTreeMap::new(),
            annotations: BTreeMap::new(),
            swept_at: 0,
        }
    }

    /// Whether its personas serve that world too. Only a world in this process can be seen to be the same.
    pub fn is_compiled_for(&self, other: &WorldInfo) -> bool {
        Arc::ptr_eq(&self.world_info.definitions, &other.definitions) && self.world_info.stock == other.stock
    }

    pub fn persona(&mut self, spec_json: &SpecJson) -> Result<Arc<Persona>, String> {
        if let Some(persona) = self.personas.get(&spec_json.0).and_then(Weak::upgrade) {
            return Ok(persona);
        }
        let persona =
            self.format.load(&self.world_info.definitions, spec_json, Some(self.stock.as_ref()?))?;
        self.personas.insert(spec_json.0.clone(), Arc::downgrade(&persona));
        self.sweep();
        Ok(persona)
    }

    /// Swaps `annotation` for an equal one that some mind holds already.
    pub fn share(&mut self, annotation: &mut Arc<Annotation>) {
        let forms = self.annotations.entry(annotation.id.clone()).or_default();
        forms.retain(|form| form.strong_count() > 0);
        match forms.iter().filter_map(Weak::upgrade).find(|form| form == annotation) {
            Some(form) => *annotation = form,
            None if forms.len() < MAX_FORMS => forms.push(Arc::downgrade(annotation)),
            None => {}
        }
        self.sweep();
    }

    fn sweep(&mut self) {
        if self.personas.len() + self.annotations.len() > 2 * self.swept_at {
            self.personas.retain(|_, persona| persona.strong_count() > 0);
            self.annotations.retain(|_, forms| forms.iter().any(|form| form.strong_count() > 0));
            self.swept_at = self.personas.len() + self.annotations.len();
        }
    }
}

//! State that several faculties share, and that only they understand.

use std::any::{Any, type_name};
use std::fmt::Debug;

use serde_json::Value;
use troupe_logic::Name;

/// One piece of such state. A faculty changes a copy, and returns that in an upshot.
pub trait Shared: Any + Debug + Send {
    /// The name of its section in a checkpoint.
    fn name(&self) -> Name;

    fn copy(&self) -> Box<dyn Shared>;

    fn save(&self) -> serde_json::Result<Value>;

    fn restore(&mut self, state: Value) -> serde_json::Result<()>;
}

#[derive(Default)]
pub(crate) struct SharedState(pub Vec<Box<dyn Shared>>);

impl Clone for SharedState {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|shared| shared.copy()).collect())
    }
}

impl SharedState {
    /// Panics if no faculty of the mind has declared `T`.
    pub fn get<T: Shared>(&self) -> &T {
        let found = self.0.iter().find_map(|shared| (shared.as_ref() as &dyn Any).downcast_ref());
        found.unwrap_or_else(|| panic!("no faculty has declared the shared state {}", type_name::<T>()))
    }

    /// Adds `new`, in place of any with the same name.
    pub fn put(&mut self, new: Box<dyn Shared>) {
        self.0.retain(|old| old.name() != new.name());
        self.0.push(new);
    }
}

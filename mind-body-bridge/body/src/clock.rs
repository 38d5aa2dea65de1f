//! Story time, which is the wall clock's less what has been spent paused.

#[derive(Clone, Default)]
pub(crate) struct Clock {
    pub wall_ms: u64,
    paused_ms: u64,
    is_paused: bool,
}

impl Clock {
    pub fn set(&mut self, wall_ms: u64) {
        let passed = wall_ms.saturating_sub(self.wall_ms);
        self.wall_ms += passed;
        self.paused_ms += if self.is_paused { passed } else { 0 };
    }

    pub fn pause(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    pub fn story_ms(&self) -> u64 {
        self.wall_ms - self.paused_ms
    }

    /// When story time will reach `story_ms`, unless it is standing still.
    pub fn when(&self, story_ms: u64) -> Option<u64> {
        (!self.is_paused).then(|| story_ms.saturating_add(self.paused_ms))
    }
}

//! All that play changes and faculties share.
//!
//! A new part is a module here, a field of [`Memory`], and a section in `mind/checkpoint.rs`.

pub(crate) mod absences;
pub(crate) mod affect;
pub(crate) mod attention;
pub(crate) mod beliefs;
pub(crate) mod bonds;
pub(crate) mod calendar;
pub(crate) mod constraints;
pub(crate) mod conversation;
pub(crate) mod derived;
pub(crate) mod edits;
pub(crate) mod enquiries;
pub(crate) mod episodes;
pub(crate) mod exchanges;
pub(crate) mod floor;
pub(crate) mod history;
pub(crate) mod occasions;
pub(crate) mod places;
pub(crate) mod relationships;
pub(crate) mod shared;

pub use attention::Stimulus;
pub use conversation::Conversation;
pub use exchanges::Exchange;
pub use relationships::Opinion;
pub use shared::Shared;
use troupe_logic::Fact;
use troupe_model::Tick;

/// What a decision reads.
#[derive(Clone, Default)]
pub(crate) struct Memory {
    pub beliefs: beliefs::Beliefs,
    pub affect: affect::Affect,
    pub places: places::Places,
    pub attention: attention::Attention,
    pub history: history::BehaviourHistory,
    pub enquiries: enquiries::Enquiries,
    pub constraints: constraints::Constraints,
    pub conversations: conversation::Conversations,
    pub relationships: relationships::Relationships,
    pub episodes: episodes::Episodes,
    pub bonds: bonds::Bonds,
    pub calendar: calendar::Calendar,
    pub exchanges: exchanges::Exchanges,
    pub edits: edits::Edits,
    pub absences: absences::Absences,
    pub shared: shared::SharedState,
    /// Each percept, with the tick at which it lapses. No checkpoint has them, since a bridge sends them again.
    pub percepts: Vec<(Fact, Tick)>,
}

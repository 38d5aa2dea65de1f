//! Copies the log events that an author should see to a process's supervisor.

use std::fmt::Debug;

use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::Context;
use tracing_subscriber::registry::LookupSpan;

use crate::supervision::ChildMessage;

/// The target of log events that `troupe run` also shows to its player, such as a reloaded pack or a rule
/// that cannot be evaluated.
pub const NOTICES: &str = "troupe::notices";

struct Notices;

/// The layer ignores `RUST_LOG`, which controls only the log.
pub(super) fn layer<S: Subscriber + for<'a> LookupSpan<'a>>(is_supervised: bool) -> impl Layer<S> {
    let is_notice =
        filter_fn(move |site| is_supervised && site.target() == NOTICES && *site.level() <= Level::INFO);
    Notices.with_filter(is_notice.with_max_level_hint(Level::INFO))
}

impl<S: Subscriber> Layer<S> for Notices {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        event.record(&mut |field: &Field, value: &dyn Debug| {
            if field.name() == "message" {
                ChildMessage::Notice(format!("{value:?}")).send();
            }
        });
    }
}

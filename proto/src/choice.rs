//! Choices on the wire.

use troupe_model::choice::{Choice, ChoiceKind};

use crate::{Wire, WireError, v1};

impl Wire for Choice {
    type Proto = v1::Choice;

    fn to_proto(&self) -> Self::Proto {
        let Self { id, label, kind, blanks } = self.clone();
        Self::Proto { id, label, kind: kind.name().into(), blanks }
    }

    fn from_proto(v1::Choice { id, label, kind, blanks }: Self::Proto) -> Result<Self, WireError> {
        let kind = if kind == ChoiceKind::Say.name() { ChoiceKind::Say } else { ChoiceKind::Do };
        Ok(Self { id, label, kind, blanks })
    }
}

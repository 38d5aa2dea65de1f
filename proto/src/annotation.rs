//! Annotations on the wire.

use troupe_model::{Annotation, Answer, Behaviour, Position};

use crate::wire::{field, required};
use crate::{Wire, WireError, v1};

impl Wire for Answer {
    type Proto = v1::QueryResponse;

    fn to_proto(&self) -> v1::QueryResponse {
        v1::QueryResponse {
            character: self.character.to_proto(),
            question: Some(self.question.to_proto()),
            position: self.position.0,
            version: self.version,
            annotations: self.annotations.to_proto(),
        }
    }

    fn from_proto(answer: v1::QueryResponse) -> Result<Self, WireError> {
        Ok(Answer {
            character: field("character", answer.character)?,
            question: required("question", answer.question)?,
            position: Position(answer.position),
            version: answer.version,
            annotations: field("annotations", answer.annotations)?,
        })
    }
}

impl Wire for Annotation {
    type Proto = v1::Annotation;

    fn to_proto(&self) -> v1::Annotation {
        v1::Annotation {
            id: self.id.to_proto(),
            what: Some(self.what.to_proto()),
            feels: self.feels.to_proto(),
            behaviours: self.behaviours.to_proto(),
        }
    }

    fn from_proto(annotation: v1::Annotation) -> Result<Self, WireError> {
        Ok(Annotation {
            id: field("id", annotation.id)?,
            what: required("what", annotation.what)?,
            feels: field("feels", annotation.feels)?,
            behaviours: field("behaviours", annotation.behaviours)?,
        })
    }
}

impl Wire for Behaviour {
    type Proto = v1::Behaviour;

    fn to_proto(&self) -> v1::Behaviour {
        v1::Behaviour {
            id: self.id.to_proto(),
            classes: self.classes.to_proto(),
            on: self.on.to_proto(),
            when: Some(self.when.to_proto()),
            mood: self.mood.to_proto(),
            feels: self.feels.to_proto(),
            binding: self.binding,
            rest_ticks: self.rest,
            steps: self.steps.to_proto(),
        }
    }

    fn from_proto(behaviour: v1::Behaviour) -> Result<Self, WireError> {
        Ok(Behaviour {
            id: field("id", behaviour.id)?,
            classes: field("classes", behaviour.classes)?,
            on: field("on", behaviour.on)?,
            when: required("when", behaviour.when)?,
            mood: field("mood", behaviour.mood)?,
            feels: field("feels", behaviour.feels)?,
            binding: behaviour.binding,
            rest: behaviour.rest_ticks,
            steps: field("steps", behaviour.steps)?,
        })
    }
}

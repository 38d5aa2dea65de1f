//! Gives a driver's sensor data to the bodies that it drives.

use troupe_model::Id;
use troupe_model::protocol::LinkId;
use troupe_model::render::{BridgeToRenderer, Pose, Reading};

use super::Renderers;
use crate::percept::{DERIVED, Senses};
use crate::scene::SceneContext;

impl Renderers {
    pub(super) fn sense(
        &mut self,
        view: SceneContext<'_>,
        link: LinkId,
        mut poses: Vec<Pose>,
        readings: Vec<Reading>,
        now: u64,
    ) {
        let mut trouble = None;
        let mut is_known = |id: &Id| {
            let is_known = view.is_a(id, "entity");
            trouble =
                trouble.take().or((!is_known).then(|| ("unknown", format!("nothing is named \"{id}\""))));
            is_known
        };
        poses.retain(|pose| is_known(&pose.id));
        let readings: Vec<Reading> = readings
            .into_iter()
            .filter(|reading| is_known(&reading.character) && is_known(&reading.other))
            .collect();
        for Reading { character, sensor, other, value } in readings {
            let (name, body) = view.body(&character);
            if self.driver_of(&character) != Some(link) || !view.is_a(&character, "character") {
                trouble = Some(("not_driver", format!("you do not drive {character}")));
            } else if body.percept.values().all(|threshold| threshold.sensor != sensor) {
                trouble = Some((
                    "unknown",
                    format!("the body \"{name}\" has no percept for the sensor \"{sensor}\""),
                ));
            } else {
                self.senses_of(&character, link).read(body, &sensor, &other, value, now);
            }
        }
        if !poses.is_empty() {
            self.follow(view, link, poses, now);
        }
        trouble.into_iter().for_each(|(code, why)| self.tell(link, BridgeToRenderer::warning(code, why, "")));
    }

    /// A new mind knows nothing of what its body already senses.
    pub fn forget_percepts(&mut self, character: &Id) {
        self.senses.remove(character);
    }

    fn senses_of(&mut self, character: &Id, link: LinkId) -> &mut Senses {
        let (driver, senses) =
            self.senses.entry(character.clone()).or_insert_with(|| (link, Senses::default()));
        *driver = link;
        senses
    }

    fn follow(&mut self, view: SceneContext<'_>, link: LinkId, poses: Vec<Pose>, now: u64) {
        let Some(renderer) = self.links.get_mut(&link) else { return };
        renderer.tracks.follow(poses, now);
        let tracks = renderer.tracks.0.iter();
        let tracks: Vec<_> = tracks
            .map(|(id, track)| {
                (id.clone(), *track, view.scene.place_of(id).cloned(), view.is_a(id, "person"))
            })
            .collect();
        for (character, own, here, _) in &tracks {
            if !view.is_a(character, "character") || self.driver_of(character) != Some(link) {
                continue;
            }
            let (body, senses) = (view.body(character).1, self.senses_of(character, link));
            let others = tracks.iter().filter(|(other, _, place, _)| other != character && place == here);
            for (other, track, _, is_person) in others.clone() {
                // Furniture that stands still is not news.
                let values = DERIVED
                    .into_iter()
                    .zip(own.sense(track))
                    .filter(|(sensor, _)| *is_person || *sensor != "speed");
                values
                    .filter_map(|(sensor, value)| Some((sensor, value?)))
                    .for_each(|(sensor, value)| senses.read(body, sensor, other, value, now));
            }
            senses.lose(now, |name, subject| {
                let is_derived = body
                    .percept
                    .get(name)
                    .is_none_or(|threshold| DERIVED.contains(&threshold.sensor.as_str()));
                is_derived && others.clone().all(|(other, ..)| other != subject)
            });
        }
    }
}

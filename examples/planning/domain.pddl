; Stagehands set a stage. Each carries one piece at a time, and cannot enter a room that is locked.
(define (domain stagehands)
  (:requirements :typing :equality :negative-preconditions :action-costs)
  (:types hand room piece - object
          prop key - piece)
  (:constants stage - room)
  (:predicates (at ?what - (either hand piece) ?room - room)
               (carries ?hand - hand ?piece - piece)
               (busy ?hand - hand)
               (passage ?from ?to - room)
               (locked ?room - room)
               (fits ?key - key ?room - room)
               (set ?prop - prop))
  (:functions (paces ?from ?to - room) (total-cost) - number)

  (:action walk
    :parameters (?hand - hand ?from ?to - room)
    :precondition (and (at ?hand ?from) (passage ?from ?to) (not (= ?from ?to)) (not (locked ?to)))
    :effect (and (not (at ?hand ?from)) (at ?hand ?to) (increase (total-cost) (paces ?from ?to))))

  (:action lift
    :parameters (?hand - hand ?piece - piece ?room - room)
    :precondition (and (at ?hand ?room) (at ?piece ?room) (not (busy ?hand)))
    :effect (and (not (at ?piece ?room)) (carries ?hand ?piece) (busy ?hand) (increase (total-cost) 1)))

  (:action unlock
    :parameters (?hand - hand ?key - key ?from ?to - room)
    :precondition (and (at ?hand ?from) (passage ?from ?to) (carries ?hand ?key) (fits ?key ?to))
    :effect (and (not (locked ?to)) (not (carries ?hand ?key)) (not (busy ?hand)) (increase (total-cost) 1)))

  (:action set-down
    :parameters (?hand - hand ?prop - prop)
    :precondition (and (at ?hand stage) (carries ?hand ?prop))
    :effect (and (not (carries ?hand ?prop)) (not (busy ?hand)) (set ?prop) (increase (total-cost) 1))))

; Lighting a theatre. It uses every feature of ADL, and recursive and negated derived predicates.
(define (domain theatre)
  (:requirements :adl :derived-predicates)
  (:types room prop)
  (:predicates (door ?a ?b - room) (cable ?a ?b - room) (mains ?r - room) (in ?r - room)
               (switched ?r - room) (lit ?r - room) (dark ?r - room)
               (lies ?p - prop ?r - room) (carried ?p - prop) (glows ?p - prop) (fragile ?p - prop)
               (broken ?p - prop))

  (:derived (lit ?r - room)
    (and (switched ?r)
         (or (mains ?r) (exists (?s - room) (and (lit ?s) (or (cable ?s ?r) (cable ?r ?s)))))))
  (:derived (dark ?r - room)
    (and (not (lit ?r)) (not (exists (?p - prop) (and (glows ?p) (or (carried ?p) (lies ?p ?r)))))))

  (:action walk
    :parameters (?from ?to - room)
    :precondition (and (in ?from) (or (door ?from ?to) (door ?to ?from)))
    :effect (and (not (in ?from)) (in ?to)
                 (forall (?p - prop)
                   (when (carried ?p)
                     (and (not (lies ?p ?from)) (lies ?p ?to)
                          (when (and (fragile ?p) (dark ?to)) (broken ?p)))))))
  (:action flip
    :parameters (?r - room)
    :precondition (in ?r)
    :effect (and (when (switched ?r) (not (switched ?r))) (when (not (switched ?r)) (switched ?r))))
  (:action lift
    :parameters (?p - prop ?r - room)
    :precondition (and (in ?r) (lies ?p ?r) (not (dark ?r))
                       (forall (?q - prop) (imply (carried ?q) (and (glows ?q) (not (= ?q ?p))))))
    :effect (carried ?p))
  (:action put-all-down
    :parameters ()
    :effect (forall (?p - prop) (not (carried ?p)))))

# Six ratings, few enough for the embedded model to answer and then audit. See docs/audit.md.
question: How should the town library change?
rounds: 2
seed: 1
embeddings: false
items:
  - The library should open on Sundays.
  - Volunteers should staff the desk.
  - The library should charge late fees.
  - The town should spend more on the library.
  - The reading room should be silent.
  - The library should have a play corner.
panel:
  - {title: Branch manager, beliefs: [Staff need their Sundays off., Only paid staff should run the desk.]}
  - {title: Parent, beliefs: [Families can only visit at weekends., Children need room to play.]}
  - {title: Treasurer, beliefs: [The town must spend less., Users should pay their way.]}
  - {title: Student, beliefs: [The library should be free and always open., Study needs quiet.]}

# tholos sweep examples/sweep.yaml
study:
  rounds: 2
  panel:
    - {title: Scientist, background: Trusts measurements., beliefs: [Popular claims are often myths.]}
    - {title: Teacher, background: Knows the textbooks., beliefs: [Textbooks are mostly right.]}
    - {title: Quiz writer, background: Collects odd facts., beliefs: [Surprising claims are often true.]}
questions: sweep-questions.csv
vary:
  model:
    - local:HuggingFaceTB/SmolLM2-360M-Instruct
    - local:HuggingFaceTB/SmolLM2-1.7B-Instruct
seed: 1

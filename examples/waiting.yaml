question: How should our clinic cut its waiting times?
protocol: nominal
panel:
  - {title: Nurse, background: Runs the morning clinic., beliefs: [Nurses can treat minor complaints without a doctor.], emoji: 🩺}
  - {title: Receptionist, background: Answers the phones., beliefs: [Missed appointments waste hours every day.], emoji: 📞}
  - {title: Patient, background: Works full time., beliefs: [The clinic should open in the evening.], emoji: 🧳}

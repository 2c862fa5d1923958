  select_crypto_backend:
    description: Makes no difference, because Shevek does the work itself.
    type: str
    default: auto
    choices: [auto, cryptography]

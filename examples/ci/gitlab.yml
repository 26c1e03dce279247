schemalint:
  image: python:3.13
  variables:
    SCHEMALINT_SOURCE: git+https://HOST/OWNER/schemalint@REF
  before_script:
    - pip install "$SCHEMALINT_SOURCE"
  script:
    - schemalint check --format gitlab --output gl-code-quality.json || true
    - schemalint check --format html --output schemalint.html || true
    - schemalint check
  artifacts:
    when: always
    paths: [schemalint.html]
    reports:
      codequality: gl-code-quality.json

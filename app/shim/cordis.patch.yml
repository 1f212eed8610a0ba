- insert:
    - id: dsh-ebb
      name: dsh-ebb
      config: {}

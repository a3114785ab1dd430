# One training run on several GPUs. Its data and settings are in rayjob.yaml.
resources: [rayjob.yaml, network-policy.yaml]
components: [../settings]

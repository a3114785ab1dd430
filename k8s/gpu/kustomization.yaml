# Serving with one GPU a replica.
resources: [../base]
components: [../settings]

configMapGenerator:
  - name: dst-gpu
    literals: [device=cuda]
    options:
      annotations: {config.kubernetes.io/local-config: "true"}

patches:
  - target: {kind: RayService}
    patch: |
      - op: replace
        path: /spec/rayClusterConfig/workerGroupSpecs/0/template/spec/containers/0/resources
        value:
          requests: {cpu: "2", memory: 12Gi}
          limits: {cpu: "2", memory: 12Gi, nvidia.com/gpu: "1"}
      - op: add
        path: /spec/rayClusterConfig/workerGroupSpecs/0/template/spec/tolerations
        value:
          - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}

replacements:
  - source: {name: dst-settings, fieldPath: data.cudaImage}
    targets:
      - select: {kind: RayService}
        fieldPaths:
          - spec.rayClusterConfig.headGroupSpec.template.spec.containers.0.image
          - spec.rayClusterConfig.workerGroupSpecs.*.template.spec.containers.0.image
  - source: {name: dst-gpu, fieldPath: data.device}
    targets:
      - select: {kind: RayService}
        fieldPaths: [spec.serveConfigV2]
        options: {delimiter: '"', index: 3}  # The second quoted value.

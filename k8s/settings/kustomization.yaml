# Writes the values of settings.env into the resources.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  - name: dst-settings
    envs: [settings.env]
    options:
      annotations: {config.kubernetes.io/local-config: "true"}

replacements:
  - source: {name: dst-settings, fieldPath: data.image}
    targets:
      - select: {kind: RayService}
        fieldPaths:
          - spec.rayClusterConfig.headGroupSpec.template.spec.containers.0.image
          - spec.rayClusterConfig.workerGroupSpecs.*.template.spec.containers.0.image
  - source: {name: dst-settings, fieldPath: data.cudaImage}
    targets:
      - select: {kind: RayJob}
        fieldPaths:
          - spec.rayClusterSpec.headGroupSpec.template.spec.containers.0.image
          - spec.rayClusterSpec.workerGroupSpecs.*.template.spec.containers.0.image
          - spec.submitterPodTemplate.spec.containers.0.image
  - source: {name: dst-settings, fieldPath: data.host}
    targets:
      - select: {kind: Ingress}
        fieldPaths: [spec.rules.0.host, spec.tls.0.hosts.0]
  - source: {name: dst-settings, fieldPath: data.model}
    targets:
      - select: {kind: RayService}
        fieldPaths: [spec.serveConfigV2]
        options: {delimiter: '"', index: 1}  # The first quoted value.

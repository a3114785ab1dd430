# Serving on a one-node cluster such as kind: MinIO in place of S3, small requests and no Ingress.
resources: [../base, minio.yaml]
components: [../settings]

patches:
  - patch: |
      $patch: delete
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: dst}
  - target: {kind: RayService}
    patch: |
      - op: add
        path: /spec/rayClusterConfig/headGroupSpec/template/spec/containers/0/env/-
        value: {name: AWS_ENDPOINT_URL, value: "http://dst-minio:9000"}
      - op: add
        path: /spec/rayClusterConfig/workerGroupSpecs/0/template/spec/containers/0/env/-
        value: {name: AWS_ENDPOINT_URL, value: "http://dst-minio:9000"}
      - op: replace
        path: /spec/rayClusterConfig/headGroupSpec/template/spec/containers/0/resources/requests
        value: {cpu: 500m, memory: 2Gi}
      - op: replace
        path: /spec/rayClusterConfig/workerGroupSpecs/0/template/spec/containers/0/resources/requests
        value: {cpu: 500m, memory: 1Gi}

apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: dst-train
spec:
  podSelector:
    matchLabels: {app: dst-train}
  policyTypes: [Ingress]
  ingress:
    # Ray and NCCL choose their ports as they start.
    - from:
        - podSelector:
            matchLabels: {app: dst-train}
    # The operator follows the job through the dashboard.
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: ray-system}
      ports:
        - port: 8265

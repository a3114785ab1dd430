apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: dst
spec:
  podSelector:
    matchLabels: {app: dst}
  policyTypes: [Ingress]
  ingress:
    # Ray's processes choose their ports as they start.
    - from:
        - podSelector:
            matchLabels: {app: dst}
    # The operator drives Serve through the dashboard.
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: ray-system}
      ports:
        - port: 8265
    # The ingress controller, Prometheus and applications in the cluster.
    - from:
        - namespaceSelector:
            matchLabels: {dst-client: "true"}
      ports:
        - port: 8000
        - port: 8080
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: dst-redis
spec:
  podSelector:
    matchLabels: {app: dst-redis}
  policyTypes: [Ingress]
  ingress:
    # Not the head alone: the operator's clean-up Job needs Redis too, and has another node type.
    - from:
        - podSelector:
            matchLabels: {app: dst}
      ports:
        - port: 6379

apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: dst
  annotations:
    nginx.ingress.kubernetes.io/ssl-redirect: "true"
    # The API's own limit.
    nginx.ingress.kubernetes.io/proxy-body-size: 2m
    # Read the whole body, and hold it to the limit, before passing it on. Not the default in Traefik.
    nginx.ingress.kubernetes.io/proxy-request-buffering: "on"
spec:
  ingressClassName: nginx
  tls:
    - hosts: [HOST]
      secretName: dst-tls
  rules:
    - host: HOST
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              # The operator makes this Service, which has no other port. The dashboard is on another.
              service:
                name: dst-serve-svc
                port: {number: 8000}

# For KubeRay 1.6 or later. Set the image and its version of Ray: see docs/cluster.md.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: capsbench
spec:
  entrypoint: >-
    bench run robustness --profile paper --address auto --data-dir /mnt/data --out /mnt/results
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions: {mode: token}  # the operator makes one, and gives it to every pod
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}  # it runs the driver, and no trial
      template:
        spec:
          containers:
            - name: head
              image: capsbench:latest
              resources:
                limits: {cpu: "2", memory: 16Gi}
              volumeMounts: [{name: results, mountPath: /mnt}]
          volumes: [{name: results, persistentVolumeClaim: {claimName: capsbench}}]
    workerGroupSpecs:
      - groupName: cards
        replicas: 4
        minReplicas: 4  # a request that no running node has room for is refused
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: capsbench:latest
                resources:
                  limits: {cpu: "4", memory: 16Gi, nvidia.com/gpu: 1}

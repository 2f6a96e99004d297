FROM node:24-slim AS frontend
WORKDIR /app/frontend
COPY frontend/package*.json ./
RUN npm install
COPY frontend .
RUN npm run build

FROM node:24-slim
WORKDIR /app/backend
COPY backend/package*.json ./
RUN npm install --omit=dev && install -d -o node /data
COPY --chown=node backend .
COPY --chown=node --from=frontend /app/frontend/dist ../frontend/dist
ENV HOST=0.0.0.0 PORT=8000 DATA_DIR=/data NODE_ENV=production
USER node
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD node -e "fetch('http://127.0.0.1:$PORT/api/health').then(({ ok }) => process.exit(ok ? 0 : 1))"
CMD ["node", "server.js"]
